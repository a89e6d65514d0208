# What a model reads about the fields of a claim, and about the steps of a plan that are offered as tools.
claim:
  text: One sentence that makes sense alone; 500 characters at most.
  detail: Longer text, which is searched and shown on request.
  kind: A fact can be checked; a decision or preference is the user's; a pitfall is a trap to avoid.
  topic: A word or two, such as `dependencies`. Reuse the topics that exist.
  scope: 'Where it is relevant: this project, this machine (host), or everywhere (user, global).'
  key: A name that only one current claim may hold, such as `node-version`.
  replaces: The ids of the claims that this one corrects.
  when: When it applies, such as `upgrading dependencies`.
  tier: 1 is shown in every session, so use it rarely; 2 when relevant; 3 only on search.
  aliases: 'Give three to five short phrases that someone who needs this claim might type without knowing
    it: the task or the symptom, in other words than the text. Prompts are matched by words.'
  valid_until: Its last day, as YYYY-MM-DD.
  evidence: 'Each item is one of: {file, quote} with exact words; {file, field, equals} for JSON, TOML
    or YAML; {path}; {commit}; {command, contains}; {url}; {said} with the user''s own words. Paths start
    at the project''s root and must be tracked by git. A fact with no evidence to check stays UNCONFIRMED.'
  rule: Only for a standing order that hooks should enforce. guard_tool with guard_all_of (fragments)
    matches tool calls; forbidden, or require_when with require_text (RE2 patterns), match what is said
    or written. Give advice, example_blocks and example_allows.
decisions:
  promote:
    title: Promote a submission
    description: Make a reviewed submission's claims part of memory, which every agent is shown. A fact
      becomes active if its checks hold or you give `verified`; otherwise it is UNCONFIRMED.
    arguments:
      submission: The submission's id, or the start of it.
      only: Take just these claims, numbered from 1.
      edits: 'Keys of a claim, as in `submit`, by claim number: {"2": {"text": "..."}}. A list splits
        the claim.'
      take_evidence: Add the checks that `review` proposed.
      verified: How you yourself verified a fact that no check vouches for. Never guess.
  reject:
    title: Reject a submission
    description: Turn down a submission that is wrong, fleeting or already known. It is kept, and can
      be restored.
    arguments:
      submission: The submission's id, or the start of it.
  supersede:
    title: Replace claims
    description: Replace current claims with new wording (`claim`) or with an existing claim (`by`). The
      old ones stay in history, and are never shown as current again.
    arguments:
      claims: The claims' ids.
      claim: The new claim. Keys of a claim, as in `submit`.
      by: An existing claim's id.
      verified: How you yourself verified a fact that no check vouches for. Never guess.
  confirm:
    title: Confirm claims
    description: 'Make UNCONFIRMED claims active: their checks must hold now, or you say how you verified
      them.'
    arguments:
      claims: The claims' ids.
      evidence: New evidence, as in `submit`.
      verified: How you yourself verified a fact that no check vouches for. Never guess.
  demote:
    title: Doubt claims
    description: Mark claims UNCONFIRMED. They are still shown, with your reason.
    arguments:
      claims: The claims' ids.
  archive:
    title: Archive claims
    description: Withdraw claims that no longer matter and have no replacement. `restore` undoes it.
    arguments:
      claims: The claims' ids.
  restore:
    title: Restore claims
    description: Bring back archived claims, or return rejected submissions to the inbox.
    arguments:
      claims: The ids of claims or submissions.
      verified: How you yourself verified a fact that no check vouches for. Never guess.
  resolve:
    title: Resolve a conflict
    description: Settle a conflict between machines, as `status` lists them, by keeping one side.
    arguments:
      keep: The claim to keep or, to keep a rejection, the submission.
      claim: New wording to put in its place. Keys of a claim, as in `submit`.
      verified: How you yourself verified a fact that no check vouches for. Never guess.
