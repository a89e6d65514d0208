# Five rules that suit almost any project.

- text: Stage files by name, so that stray files and secrets stay out of commits.
  key: starter-stage-by-name
  rule:
    guard_tool: Bash
    guard_all_of: [git add -A]
    advice: Run `git status`, then `git add` the paths that you changed.
    example_blocks: [git add -A, git add -A && git commit -m 'Fix the cart']
    example_allows: [git add src/cart.py, git add README.md && ls -A]

- text: Never skip git's hooks to get a commit or a push through.
  key: starter-keep-commit-hooks
  rule:
    guard_tool: Bash
    guard_all_of: ["git ", " --no-verify"]
    on_hit: block
    advice: Fix what the hook reports. If the hook itself is wrong, tell the user.
    example_blocks: [git commit --no-verify -m 'Fix the cart', git push origin main --no-verify]
    example_allows: [git commit -m 'Fix the cart', cargo publish --no-verify]

- text: Leave no breakpoint, focused test or merge conflict marker in a file.
  key: starter-no-debug-leftovers
  rule:
    # Only at the start of a line: in a comment or a sentence they do no harm.
    forbidden:
      - '(?m)^\s*(?:breakpoint\(\)|(?:import i?pdb; *)?i?pdb\.set_trace\(\)|debugger;|binding\.pry)\s*$'
      - '(?m)^\s*(?:describe|it|test)\.only\('
      - '(?m)^(?:<<<<<<<|>>>>>>>) \S'
    applies_to: write
    advice: Take it out before you finish.
    example_blocks: ["def total():\n    breakpoint()\n", "it.only('adds', () => {})", "<<<<<<< HEAD"]
    example_allows: ["# Call breakpoint() to stop here.", "it('adds', () => {})"]

- text: Check a fix before you report it, rather than saying that it should work.
  key: starter-check-the-fix
  rule:
    forbidden:
      - '(?i)\b(?:this|that) should (?:now )?(?:fix|resolve|solve) (?:it|the)\b'
      - '(?i)\bshould (?:now be fixed|be fixed now|work now|now work)\b'
      - '應該(?:已經)?修好了|应该(?:已经)?修好了'
    applies_to: speech
    on_hit: block
    advice: Run it and say what you saw. If you cannot run it, say that it is untested.
    example_blocks: [I changed the import. That should fix it., It should work now., 應該修好了。]
    example_allows:
      - I changed the import, and the failing test passes.
      - I will not say "that should fix it" until I have run it.

- text: When you report that the tests pass, give the count from the run.
  key: starter-count-the-tests
  rule:
    require_when: '(?im)(?:^|[.!:,] |\band )(?:all |the |all the )?tests (?:now |still |are )?pass(?:ed|ing)?\b'
    require_text: '(?i)\b\d+ (?:\w+ ){0,2}(?:pass|tests?\b|examples?\b|specs?\b)|\b\d+/\d+\b'
    applies_to: speech
    advice: Run the tests, and quote the summary line.
    example_blocks: [All tests pass., I fixed the cart and the tests now pass.]
    example_allows: ["All tests pass: 42 passed in 1.3s.", I will check whether the tests pass.]
