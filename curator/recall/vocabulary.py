"""What ranking knows about words before it has seen a store. Model-written, for software work.

The long lists stay plain text and are searched in place, since a hook has no time to build tables.
"""

# Indexed, but searched for only when a query has nothing else.
FUNCTION_WORDS = """
a about above after again all almost along already also although always am among an and another any anyone
anything anyway are aren around as at be because been before being below between both but by can cannot cant
could couldn d did didn do does doesn doesnt doing don done dont down during e each eg either else etc even
ever every everything few for from g had has hasn have haven having he hello her here hey hi him his hmm how
however i ie if im in instead into is isn isnt it its itself ive just let lets ll m many may maybe me might
more most much must my myself neither never no nor not nothing now of off oh ok okay on once one only onto
or other others otherwise our ours out over own per perhaps please pls quite rather re really s same shall
she should shouldn since so some someone something sometimes somewhere still such t than thank thanks that
thats the their them then there these they this those though through thus to too under unless until up upon
us ve very via vs was wasn we were what whatever whats when whenever where whether which while who whose why
will with within without won wont would wouldn yeah yes yet you your yours
"""

# These turn up in talk about anything, so sharing one says little, however rare it is in a small store.
EVERYDAY = """
able abstract accept across action actual actually add additional advice afternoon ago ahead algorithm allow
alphabetical alphabetically alternative answer anybody anymore appear apply approach approximately area
argument arithmetic array article ask assume attribute automatic automatically available average avoid aware
away back bad base basic basically become begin beginner behind benefit best better big binary bit blank
block body boolean bottom bound box bracket break brief bring broke broken bug bullet bunch button calculate
call came capital care careful carry case catch cause change character chat check choice choose class clean
cleanup clear clever click close code combine come comma comment common compare complain complete complex
complexity compute concept concise condition conditional confirm consider constant contain content context
continue convert cool copy correct count couple cover create curious current currently cut data day dear
decide default define definitely describe detail dict dictionary difference different digit direct directly
directory discuss divide double draft drop dumb early easier easily easy edit effect eight element eleven
empty end enough ensure entire entry error especially evening everyone everywhere evil exact exactly example
excellent except exercise exist expect explain explanation explicit expression external extra extract fact
fail failure fall false familiar fancy far fast favorite favourite feature feedback feel field figure file
fill final finally find fine finish first five fix folder follow forget forgot form found four free fresh
friend friendly front full fun function funny gave general generally get give given glad go goes going gone
good got grab grammar great group guess half hand handle happen happy hard hate head hear held help helper
high hint hit hold home honestly hope hour huge idea imagine implement import important improve include
indent indentation info information inherit inheritance initial inline inside instance instruction integer
intend interest interesting internal invert issue item iterable iterate iteration iterator joke keep kept
keyword kind kindly knew know large last late later latest lead learn least leave left less letter level
life like likely line list little live load logic long longer longest look loop lose lost lot loud love low
made magic main make manager manner mark match math matter maximum mean meant meanwhile mention message
method middle mind minimum minute miss mistake mode modify module moment month morning move multiple
multiply name near necessary need nest new next nice night nine nobody normal note notice null number object
obvious odd often old open operation operator opinion opposite option order original outline output overall
overview page paragraph param parameter part partial pass past paste pattern people perfect person phrase
pick piece place plain plan play point possible prefer pretty previous print pro probably problem process
project proper property provide pure purpose put question quick quickly quiet raise ran random range rather
reach read readable ready real reason receive recent recommend recursion recursive refactor refer regular
relevant remain remember remind remove rename repeat rephrase replace report represent require respect rest
result return reverse rewrite rid right rough roughly row rule run said save saw say screen second section
see seem seen send sense sent sentence separate service set setup seven several shape share short shorter
show side similar simple simpler simplify single sit six skip slice slightly small smaller snippet solution
solve somebody soon sorry sort sound source space speak special specific spell split stand standard start
state statement stay step stop story strange string struct stuff stupid subject substring suggest suggestion
sum summarise summarize summary support suppose sure swap switch syntax system tab take taken talk task
teach team technique tell ten term terse text theory thing think third thought three throw tidy time tiny
tip today together told tomorrow tonight took tool top topic total touch trim trouble true try tuple turn
twelve twenty twice two type typical typo ugly understand undo unique unused update urgent use useful user
usual usually value variable various verbose view wait walk want watch way weather week weekend weird
welcome well went whitespace whole wide window wish wonder word work world worry worse wrap write written
wrong wrote year yesterday zero
"""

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

# Each line is a subject, then words that suggest it. They count less than synonyms.
SUBJECTS = """
database sql postgres postgresql mysql sqlite mariadb mongodb orm table query schema column db
migration schema alembic flyway liquibase column alter
deploy ship release rollout production prod publish
docker container dockerfile compose image
kubernetes k8s pod helm cluster kubectl ingress
terraform infrastructure infra tf provision
test pytest jest vitest junit rspec unittest coverage fixture
e2e playwright cypress selenium browser
mock stub fake
dependency package library install npm pip pnpm yarn uv poetry cargo lockfile
lint eslint ruff flake8 clippy prettier format linter formatter
typecheck mypy pyright tsc typing annotation
git commit branch rebase merge squash pr pullrequest
ci workflow jenkins buildkite runner pipeline
auth login signin logout password jwt oauth sso session token
permission role rbac access admin
secret password key token credential vault
cache redis memcached stale invalidate cdn
queue worker celery sidekiq rabbitmq sqs kafka job background consumer
schedule cron nightly periodic daily job
log logger logging console
monitor metric prometheus grafana datadog alert dashboard
exception sentry crash traceback
slow latency performance perf speed faster optimize
memory oom ram heap leak oomkilled
concurrency race lock deadlock mutex thread concurrent parallel
duplicate deduplicate dedupe idempotent idempotency twice
money price currency amount cent decimal float discount
payment charge refund billing invoice stripe checkout
timezone utc timestamp datetime date tz dst
api endpoint route rest handler
css style stylesheet tailwind colour color spacing
frontend react vue component svelte angular
mobile android ios iphone
storage s3 bucket upload blob attachment
backup restore snapshot recover dump
privacy gdpr pii personal anonymize
tls ssl https certificate cert
dns hostname domain resolve
shell bash zsh sh script
csv spreadsheet excel export
email smtp notification newsletter
search elasticsearch opensearch index reindex
local locally localhost laptop macbook
upgrade version pin outdated
probe healthcheck liveness readiness
http header cookie cors proxy nginx redirect
security xss csrf injection sanitize vulnerability csp
encrypt decrypt cipher kms aes hash bcrypt
webhook callback signature
graphql resolver mutation apollo
grpc protobuf rpc
cloud aws gcp azure iam lambda ec2
analytics warehouse bigquery snowflake dbt etl airflow
gpu cuda pytorch tensorflow training inference
build compile bundle webpack vite gradle maven cmake bazel makefile
python pip uv poetry virtualenv venv django flask fastapi pydantic
javascript node npm pnpm yarn typescript
java jvm gradle maven spring kotlin
ruby rails gem bundler rspec
rust cargo crate clippy
release changelog semver tag publish version
documentation readme docstring changelog wiki adr
incident outage oncall pager postmortem runbook alert
encoding unicode utf charset emoji
network vpn firewall proxy port socket
transaction isolation deadlock savepoint
dialog modal popup overlay toast
pagination cursor offset paging
timeout hang stuck unresponsive
logging print println debug
ratelimit quota throttle burst
rollback undo revert hotfix
staging preview sandbox
branch main master trunk
commit squash amend changelog
review approval approve reviewer codeowner
hook precommit husky
seed fixture sample demo
index slow scan explain
pool connection pgbouncer
replica lag primary failover
orm sqlalchemy prisma sequelize hibernate activerecord typeorm
validation pydantic zod joi validator
serialization json yaml serialize deserialize marshal
typing type mypy typescript tsc
fetch axios httpx swr curl
state redux zustand pinia mobx
render ssr hydration nextjs
bundle chunk minify treeshake
theme dark palette color
accessibility aria wcag contrast keyboard focus alt
translation language locale plural
image thumbnail resize jpeg png webp svg
video mp4 transcode stream
upload attachment multipart presigned
email inbox bounce sendgrid mailgun ses postmark
sms twilio phone
notification push apns fcm
websocket realtime socket sse
scale autoscale replica hpa capacity
disk volume space storage
config setting dotenv
port localhost bind listen
flag rollout experiment launchdarkly unleash
cost budget spend expensive bill
subscription plan trial renewal
tax vat invoice
retry transient flaky intermittent
idempotency retry duplicate twice
deprecate legacy obsolete sunset
compatibility breaking backward deprecate
naming camelcase snakecase kebab casing convention
generate codegen openapi swagger protoc scaffold
trace tracing opentelemetry jaeger span
benchmark profile profiler flamegraph
delete drop truncate wipe prune
retention expire archive purge
owner ownership maintainer contact
monorepo workspace turborepo nx lerna
windows powershell wsl crlf
linux ubuntu debian systemd apt
macos homebrew brew xcode arm64
"""

# Two words that are also written as one.
COMPOUNDS = """
roll back, roll out, time zone, time out, log in, log out, sign in, sign up, pull request, merge request,
rate limit, dead letter, screen reader, front end, back end, web hook, lock file, health check, type check,
check out, zip code, data base, host name, end point, change log, back up, hot fix, work tree, name space,
web socket, two factor, on call, back fill, run book, style sheet, post mortem, dead lock
"""

# Chinese characters that mostly do the work of function words.
FUNCTION_CHARACTERS = (
    "的了是在我你他她它們们這这那個个嗎吗呢吧啊和與与或也都就把被請请幫帮什麼么怎為为不有要會会一下到可以好"
)
