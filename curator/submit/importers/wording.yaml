# What the importers know about words.

# Patterns that suggest a label. Of two that fit, the first counts.
kind by heading:
  pitfall: 'gotcha|pitfall|lesson|failure|mistake|caveat|known (?:issue|bug|problem)|troubleshoot|debugging|\btraps?\b|quirk|warning|坑|教训|教訓|落とし穴'
  decision: 'decision|\badrs?\b|决定|決定|决策|決策'
  preference: 'preference|feedback|style|convention|\brules?\b|principle|etiquette|偏好|规范|規範|规则|規則|ルール'

topic:
  testing: 'test(?:s|ing)?|pytest|jest|vitest|playwright|fixtures?|mocks?|coverage|测试|測試|テスト'
  git: 'git|commits?|branch(?:es)?|rebase|merges?|pull requests?|prs?|push|worktrees?|提交|分支|コミット'
  deployment: 'deploy(?:s|ing|ments?)?|releas(?:es?|ing)|staging|kubernetes|helm|terraform|部署|デプロイ'
  ci: 'ci|github actions|jenkins'
  dependencies: 'dependenc(?:y|ies)|p?npm|yarn|pip|uv|poetry|lockfile|依赖|依賴'
  database: 'databases?|db|migrations?|postgres(?:ql)?|mysql|sqlite|sql|redis|数据库|資料庫'
  build: 'build(?:s|ing)?|makefile|webpack|vite|cmake|gradle|构建|ビルド'
  style: '(?:cod(?:e|ing) )?style|lint(?:er|ing)?|ruff|eslint|prettier|formatting|naming|indentation'
  security: 'security|secrets?|credentials?|auth(?:entication)?|oauth|permissions?|安全'
  docs: 'docs|documentation|readme|docstrings?|changelog|文档|文檔'
  api: 'apis?|endpoints?|graphql|webhooks?|接口'
  frontend: 'frontend|ui|css|react|vue|tailwind|前端'
  performance: 'performance|latency|profiling|性能'
  environment: 'environment|setup|docker|venv|shell|macos|windows|linux|环境|環境'
  communication: 'communication|repl(?:y|ies)|answers?|responses?|tone|emojis?|summaries|回复|回覆|沟通'

kind by type:
  user: preference
  feedback: preference
  preference: preference
  habit: preference
  rule: preference
  correction: preference
  decision: decision
  ruling: decision
  grant: decision
  pitfall: pitfall
  scar: pitfall
  friction: pitfall
  gotcha: pitfall
  reference: fact

kind by codex section:
  user preferences: preference
  preference signals: preference
  user profile: preference
  reusable knowledge: fact
  failures and how to do differently: pitfall

# Each is one regular expression, cut into lines.
patterns:
  order:  # A sentence that tells what to do.
    - '(?i)(?:[^\w`]{0,3}|.{1,60}?(?:[:：]|->) |(?:when|if|before|after|for|in'
    - '|on) .{1,120}?, )(?:please )?(?:always|never|do not|don[''’]t|avoid|prefer|use|keep|run|write|add'
    - '|ask|make|follow|ensure|only|no|be|put|check|treat|reply|answer|respond|commit|update|read|name'
    - '|include|stop|start|let|leave|give|show|explain|verify|default to)\b(?![:=/_-]| (?:is|are|was)\b)'
    - '|.*\b(?:must|should|prefers|wants|likes|dislikes|expects)\b|.*(?:不要|不得|必须|必須|禁止'
    - '|优先|優先|务必|務必|一律|偏好|默认|请|請|ください|すること|しない)'
  verb:  # What makes a few words a sentence.
    - '(?i)\b(?:is|are|was|were|has|have|can|will|does|not|we|use[sd]?|needs?|runs? (?:on|in|at)|lives?'
    - '|requires?|fails?|breaks?|goes|go|takes?|means|pins|listens|moved|stays|returns|comes?|gets?)\b'
    - '|[是要用在]'
  empty heading:  # A heading that tells nothing of what is under it. Digests depend on it.
    - '(?i)(?:\W|\d|_|\b(?:claude|codex|code|agents?|md|local|auto|shared|project|repo(?:sitory)?|global|my'
    - '|user|key|general|important|critical|misc(?:ellaneous)?|other|core|common|memory|memories|index'
    - '|notes?|rules?|tips|instructions|guidelines|guidance|guide|overview|summary|context|preferences'
    - '|feedback|reusable|knowledge|facts|learnings|lessons|learned|components|gotchas|pitfalls|decisions'
    - '|conventions|active|current|profile|and|for)\b|记忆|記憶|项目|專案|メモ)*+'
  pitfall:
    - '(?i)^\W*(?:gotcha|pitfall|warning|beware|careful|watch out|symptom)\b|\bsilently\b'
  decision:
    - '(?i)^\W*decision\b|\b(?:decided|chose|agreed|settled on|opted)\b'
  sequel:  # The start of a paragraph that belongs to the memory before it.
    - '(?i)\W{0,3}(?:why|how to apply|reason|rationale|because|(?:root )?cause|fix|solution|workaround'
    - '|examples?|alternatives|原因|理由|解决|解決)\s?[:：.]'
  plain column:  # A column whose name need not be said.
    - '(?i)|name|description|purpose|meaning|notes?|what(?: it does)?|variable|command|file|path|directory'
    - '|key|value'
  collection:  # Under these headings, numbers count separate rules rather than steps.
    - '(?i)rule|principle|convention|guideline|gotcha|pitfall|lesson|learn|preference|decision|note|tip'
    - '|style|constraint|standard|fact|issue|pattern|practice|requirement|规则|規則|原则|原則'
    - '|注意|ルール'
  announcement:  # "How to deploy" and "Notes on caching" tell what a card is about, and not what it says.
    - '(?i)(?:how|where|what|which|when to|why|(?:key )?(?:notes?|details|info\w*|pointers?|overview'
    - '|location|list|status|context) (?:on|of|about|for|to)|user[''’]s)\b'
  boilerplate:  # What an instruction file says of itself.
    - '(?i)this (?:file|document) (?:provides|contains|gives|offers) (?:guidance|instructions'
    - '|context) (?:to|for) [^\n]{0,140}$|(?:see |read |@)?\W*(?:AGENTS|CLAUDE)\.md\W*$|(?:@\S++\s*)++$'
  foreign folder:  # Instructions in these are a vendor's or a sample.
    - '(?:^|/)(?:node_modules|vendor|third[_-]party|fixtures|testdata|templates?)/'
  codex header line:
    - '(?m)^(?:v\d+$|---$|(?:scope|applies_to|thread_id|updated_at|rollout_\w+|cwd|git_branch|description'
    - '|keywords|task|task_group|task_outcome|Outcome|Rollout context):.*)'
  codex index heading:
    - '(?i)rollout_summary_files|extension_resource_files|keywords|what.s in memory|key steps|references'
  codex filler:
    - '(?i)Task \d+:|Task Group:|Thread `|Related skills?:|\W*(?:none|n/a|no raw memories yet)\W*$'
    - '|Merged stage-1 raw'
  codex state word:
    - '^[\[`(]?(?:active|UNCONFIRMED)(?:[\]`)]:?|:| [—–-]) | [\[`(](?:active|UNCONFIRMED)[\]`)]$'
