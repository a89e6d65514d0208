name: curate check
description: Shows which of a team's claims a pull request breaks or puts in doubt.
inputs:
  store:
    description: The HTTPS address of the team's store.
    required: true
  token:
    description: A token that can read the store.
    required: true
  base:
    description: The commit to compare with. The checkout must have it, as with `fetch-depth` 0.
    default: ${{ github.event.pull_request.base.sha }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        STORE: ${{ inputs.store }}
        TOKEN: ${{ inputs.token }}
        BASE: ${{ inputs.base }}
      # The store is a fresh one, so that a runner's own memory is never read. It goes, with the token in it.
      # -I keeps the pull request's own files from being run as modules.
      run: |
        scratch="$(mktemp -d)"
        trap 'rm -rf "$scratch"' EXIT
        "$PYTHON" -I -m venv "$scratch/venv"
        "$scratch/venv/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
        export CURATE_STORE="$scratch/store" PATH="$scratch/venv/bin:$PATH"
        curate init > /dev/null
        curate team join "${STORE/#https:\/\//https://x-access-token:$TOKEN@}" --name team > /dev/null
        curate check --github --base "$BASE"
