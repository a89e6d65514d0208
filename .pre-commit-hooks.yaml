- id: curate-store
  name: curate store
  description: Checks what is staged in a curate store, as the store's own hook does.
  entry: curate git-hook pre-commit
  language: python
  always_run: true
  pass_filenames: false
- id: curate-validate
  name: curate submissions
  description: Checks the schema of submissions, and looks for secrets and pasted transcripts.
  entry: curate validate
  language: python
  files: (^|/)pending/[^/]+\.md$
- id: curate-check
  name: curate check
  description: Lists the claims that this commit breaks or puts in doubt, and fails if one breaks.
  entry: curate check --base HEAD
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
