# Patterns for the words that suggest a label. Of two that fit, the first counts.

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
