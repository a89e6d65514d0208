"""Which words go together in software work. Model-written, and searched in place like `vocabulary`."""

# Each line holds names for one thing.
SYNONYMS = """
database db dbs
postgres postgresql pg psql
kubernetes k8s kube kubectl
configuration config conf cfg
environment env
production prod
development dev
repository repo
dependency dep deps
documentation docs doc
authentication authenticate auth authn login signin
authorization authz permission
pr prs pullrequest mergerequest
javascript js
typescript ts
python py
certificate cert
timezone tz
internationalization i18n localization l10n translation translate locale
accessibility a11y screenreader
application app
library lib
administrator admin
performance perf
specification spec
upgrade bump
rollback revert
delete deletion erase erasure purge
ratelimit throttle 429
oom oomkilled
dlq deadletter
flaky flakiness flake intermittent
protobuf proto
pagination paginate paging
timeout deadline
secret credential
image photo picture
email mail
color colour
license licence
id ids identifier
regex regexp
vulnerability cve
frontend ui
async asynchronous
sync synchronize
dockerfile docker
dst daylight
ci pipeline
available availability
latitude lat
longitude lng lon
postcode zipcode postal
lint linter
format formatter
retry backoff
toggle flag
expire expiry expiration ttl
mfa 2fa totp twofactor
macos mac osx macbook
bluetooth ble
uuid guid
temporary temp tmp
package pkg
cronjob cron crontab
websocket ws
yaml yml
node nodejs
mongodb mongo
elasticsearch elastic
infrastructure infra
"""

# Each line is a subject, then words that suggest it.
# Claims are indexed under their subjects, so a change here calls for a new CACHE_FILE.
SUBJECTS = """
database sql postgres postgresql mysql sqlite mariadb mongodb orm table query schema column db psql
migration schema alembic flyway liquibase column alter ddl backfill
deploy ship release rollout production prod publish rollback
docker container dockerfile compose image podman
kubernetes k8s pod helm cluster kubectl ingress configmap kustomize crashloopbackoff
terraform infrastructure infra tf provision pulumi cloudformation cdk ansible bicep
test pytest jest vitest junit xunit phpunit rspec unittest coverage fixture spec assertion
e2e playwright cypress selenium browser capybara puppeteer headless
mock stub fake spy monkeypatch
dependency package library install npm pip pnpm yarn bun uv poetry conda cargo lockfile nuget composer gem
lint eslint ruff flake8 clippy prettier format linter formatter biome rubocop gofmt reformat
typecheck mypy pyright tsc typing annotation typescript
git commit branch rebase merge squash pr pullrequest push
ci workflow jenkins buildkite runner pipeline circleci gitlab
auth login signin logout password jwt oauth oidc saml sso session token unauthorized 401
permission role rbac access admin forbidden 403 denied authorize privilege
secret password key token credential vault dotenv
cache redis memcached stale invalidate cdn evict ttl outdated cloudfront
queue worker celery sidekiq rabbitmq sqs kafka job background consumer enqueue dlq
schedule cron nightly periodic daily job weekly hourly cronjob recurring
log logger logging console print println stdout
monitor metric prometheus grafana datadog alert dashboard
exception sentry crash traceback throw catch panic except raise
slow latency performance perf speed faster optimize sluggish forever quicker
memory oom ram heap leak oomkilled 137 allocation
concurrency race lock deadlock mutex thread concurrent parallel simultaneous
duplicate deduplicate dedupe idempotent idempotency twice double redeliver
money price currency amount cent decimal float discount fee dollar euro rounding
payment charge refund billing invoice stripe checkout pay paid paypal
timezone utc timestamp datetime date tz dst clock
api endpoint route rest handler controller
css style stylesheet tailwind colour color spacing scss sass padding margin font
frontend react vue component svelte angular
mobile android ios iphone ipad phone apk flutter
storage s3 bucket upload blob attachment gcs
backup restore snapshot recover dump
privacy gdpr pii personal anonymize consent redact scrub erasure
tls ssl https certificate cert x509
dns hostname domain resolve cname
shell bash zsh sh script
csv spreadsheet excel export xlsx
email smtp newsletter inbox bounce sendgrid mailgun ses postmark mailer
search elasticsearch opensearch index reindex algolia meilisearch solr
local locally localhost laptop macbook
upgrade version pin outdated bump renovate dependabot latest
probe healthcheck liveness readiness healthz
http header cookie cors proxy nginx redirect
cors origin preflight
security xss csrf injection sanitize vulnerability csp
encrypt decrypt cipher kms aes hash bcrypt argon2
webhook callback signature hmac
graphql resolver mutation apollo
grpc protobuf rpc proto
cloud aws gcp azure iam lambda ec2
analytics warehouse bigquery snowflake dbt etl airflow redshift
tracking analytics posthog mixpanel amplitude
gpu cuda pytorch torch tensorflow training inference vram
training train retrain dataset accuracy epoch overfit checkpoint
dataframe pandas polars parquet spark
notebook jupyter ipynb
build compile bundle webpack vite gradle maven cmake bazel makefile
python pip uv poetry virtualenv venv django flask fastapi pydantic conda
javascript node npm pnpm yarn typescript
java jvm gradle maven spring kotlin jdk
ruby rails gem bundler rspec
rust cargo crate clippy
release changelog semver tag publish version
documentation readme docstring changelog wiki adr
incident outage oncall pager postmortem runbook alert pagerduty downtime
encoding unicode utf charset emoji umlaut accent garbled bom
network vpn firewall proxy port socket bastion tunnel unreachable
ssh bastion tunnel publickey scp
transaction isolation deadlock savepoint atomic
dialog modal popup overlay toast
pagination cursor offset paging paginate
timeout hang stuck unresponsive deadline 504 freeze
ratelimit quota throttle burst 429
rollback undo revert hotfix
staging preview sandbox
branch main master trunk
commit squash amend
review approval approve reviewer codeowner
hook precommit husky
seed fixture sample demo
index slow scan explain
pool connection pgbouncer
replica lag primary failover stale
orm sqlalchemy prisma sequelize hibernate activerecord typeorm gorm drizzle eloquent
validation pydantic zod joi validator
serialization json yaml serialize deserialize marshal
fetch axios httpx swr curl
redux zustand pinia mobx vuex
render ssr hydration nextjs
bundle chunk minify treeshake gzip
theme dark palette color colour hex
accessibility aria wcag contrast keyboard focus alt
translation language plural i18n german french spanish japanese chinese dutch italian
rtl arabic hebrew
image thumbnail resize jpeg png webp svg photo avatar
video mp4 transcode stream ffmpeg
upload attachment multipart presigned 413
sms twilio phone
notification push apns fcm notify
websocket realtime socket sse
scale autoscale replica hpa capacity
disk volume space storage enospc
config setting dotenv env configurable
port localhost bind listen eaddrinuse
flag rollout experiment launchdarkly unleash
cost budget spend expensive bill cheap
subscription plan trial renewal
tax vat invoice
retry transient flaky intermittent backoff rerun
flaky randomly occasionally sporadic nondeterministic
deprecate legacy obsolete sunset
compatibility breaking backward deprecate
naming camelcase snakecase kebab casing convention
generate codegen openapi swagger protoc regenerate
trace tracing opentelemetry jaeger span
benchmark profile profiler flamegraph k6 locust stress
delete drop truncate wipe prune remove erase
retention expire archive purge
owner ownership maintainer contact
monorepo workspace turborepo nx lerna
windows powershell wsl crlf
linux ubuntu debian systemd apt
macos homebrew brew xcode arm64
chart graph plot d3
geo latitude longitude coordinate gps geocode postgis
firmware ota bootloader flash
offline connectivity airplane
license gpl agpl copyleft
id uuid ulid autoincrement
browser safari chrome firefox webkit
"""
