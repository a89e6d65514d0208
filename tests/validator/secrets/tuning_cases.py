"""The cases that the gate was tuned to. `templates` explains the templates."""

import re

from tests.validator.secrets import setting_cases, wording_cases
from tests.validator.secrets.templates import draw_benign, draw_leaks, rows

TOKENS = [
    f"«{shape}»"
    for shape in re.findall(
        r"\S+",
        """
    AKIA‹U16› ASIA‹U16› ghp_‹a36› ghs_‹a36› ghu_‹a30› github_pat_‹a22›_‹a59› glpat-‹u20› glrt-‹u20›
    glcbt-‹u24› GR1348941‹u20› ‹jwt›.‹u43› sk-‹a20›T3Blbk¦FJ‹a20› sk-proj-‹u120› sk-ant-api03-‹u93›AA
    sk-or-v1-‹h64› sk-‹h32› sk_‹h48› pypi-AgEIcHlwaS5¦vcmc‹u90› SG.‹u22›.‹u43› xoxb-‹d12›-‹d13›-‹a24›
    xoxc-‹d12›-‹h64› xapp-1-A‹U10›-‹d13›-‹h64› sq0csp-‹u43› sq0atp-‹u22› sk_live_‹a24› rk_live_‹a99›
    sk_test_‹a24› SK‹h32› AKCp‹a69› ‹h32›-us14 ‹d10›:AA‹u33› M‹a23›.‹a6›.‹a38› ABSK‹b100›
    IQoJb3Jp¦Z2lu‹b300› AIza‹u35› ya29.‹u150› 1//0‹u90› GOCSPX-‹u28› whsec_‹a32› hf_‹L34› npm_‹a36›
    rubygems_‹h48› oy2‹l43› dckr_pat_‹u27› SWMTKN-1-‹l50›-‹l25› dop_v1_‹h64› hvs.‹u90›
    tskey-auth-‹a12›-‹a32› AGE-SECRET-KEY-1‹U58› gsk_‹a52› xai-‹a80› pplx-‹a48› r8_‹a37› nvapi-‹u64›
    lsv2_pt_‹h32›_‹h10› pcsk_‹a6›_‹a63› tvly-dev-‹a32› dapi‹h32› shpat_‹h32› EAA‹a120› ATATT‹u180›=‹U8›
    lin_api_‹a40› ntn_‹a46› figd_‹u40› PMAK-‹h24›-‹h34› glsa_‹a32›_‹h8› sntryu_‹h64› NRAK-‹U27›
    dt0c01.‹U24›.‹U64› sqp_‹h40› sbp_‹h40› pscale_pw_‹u43› AVNS_‹a19› nfp_‹a36› fm2_‹b120› HRKU-‹uuid›
    pul-‹h40› dp.st.prd.‹a43› ops_eyJ‹a200› CCIPAT_‹a22›_‹h40› bkua_‹h40› sgp_‹h16›_‹h40› phx_‹a43›
    key-‹h32› xkeysib-‹h64›-‹a16› pat-na1-‹uuid› sk.eyJ‹a60›.‹a22› sl.‹u136› sha256~‹u43› LTAI‹a20›
    AKID‹a32› LS0tLS1CRUdJTiBS¦U0EgUFJJVkFU‹b300› b3BlbnNzaC1r¦ZXktdjE‹b80› django-insecure-‹l50›
    ‹a14›.atlasv1.‹a67› ‹a3›8Q~‹a34› pat‹a14›.‹h64› AAAA‹a7›:APA91b‹u134› ‹a40›7x acme_‹a40›7x
    """,
    )
]

INLINE = rows(r"""
AWS_SECRET_ACCESS_KEY=«‹b40›»
aws configure set aws_secret_access_key «‹b40›»
export DD_API_KEY=«‹h32›»
WEATHER_KEY=«‹h32›»
TOKEN_GITLAB=«‹a20›»
DB_PASSWORD_PROD=«‹pw›»
DB_PASS=«‹word›»
MYSQL_PWD='«‹pw›»'
JWT_SECRET=«‹pw›»
SECRET_KEY_BASE=«‹h64›»
spring.datasource.password=«‹pw›»
password: «‹pw›»
**Password**: «‹pw›»
passphrase = "«‹phrase›»"
{"apiKey": "«‹uuid›»"}
{\"password\": \"«‹pw›»\"}
client_secret = '«‹u34›»'
token: str = "«‹a24›»"
:password => "«‹word›»"
os.environ["API_TOKEN"] = "«‹l32›»"
define('DB_PASSWORD', '«‹pw›»');
conn.setPassword("«‹pw›»")
requests.get(url, auth=("ci", "«‹pw›»"))
<password>«‹pw›»</password>
<add key="ApiKey" value="«‹h32›»" />
//registry.example.org/:_authToken=«‹uuid›»
_auth=«‹basic›»
{"auths": {"registry.example.org": {"auth": "«‹basic›»"}}}
machine git.example.org login ci password «‹word›»
db.example.org:5432:shop:app:«‹pw›»
postgresql://app:«‹pw›»@db.example.org/shop
amqps://app:«‹a6›@‹a4›/‹a5›»@mq.example.org
rediss://:«‹word›»@cache:6380
https://«‹h40›»@git.example.org/shop.git
app:«‹pw›»@tcp(db:3306)/shop
jdbc:oracle:thin:app/«‹pw›»@db:1521:shop
jdbc:mysql://db/shop?user=app&password=«‹pw›»&ssl=true
Server=db;User Id=sa;Password=«‹pw›»;Encrypt=true
host=db user=app password=«‹pw›» sslmode=require
Endpoint=sb://bus.example.org/;SharedAccessKeyName=send;SharedAccessKey=«‹b43›=»
https://files.example.org/a.zip?X-Amz-Expires=60&X-Amz-Signature=«‹h64›»
https://files.example.org/a.zip?sv=2024-01-01&sig=«‹a40›%3D»&sp=r
https://maps.example.org/v1?q=1&key=«‹h32›»
https://hooks.slack.com/services/T‹U8›/B‹U10›/«‹a24›»
https://discord.com/api/webhooks/‹d18›/«‹u68›»
https://open.feishu.cn/open-apis/bot/v2/hook/«‹uuid›»
https://api.telegram.org/bot«‹d10›:AA‹u33›»/getMe
Authorization: Bearer «‹l32›»
Authorization: Token «‹h40›»
Proxy-Authorization: Basic «‹basic›»
curl -H "PRIVATE-TOKEN: «‹a20›»" https://git.example.org
Ocp-Apim-Subscription-Key: «‹h32›»
Cookie: lang=en; _shop=«‹a40›»; theme=dark
Set-Cookie: JSESSIONID=«‹h32›»; Path=/
mysql -u root -p«‹pw›» shop
sshpass -p '«‹word›»' ssh build
redis-cli -h cache -a «‹pw›» ping
docker login -u ci -p «‹pw›» registry.example.org
sqlcmd -S db -U sa -P «‹pw›»
curl --user ci:«‹pw›» https://ci.example.org
openssl pkcs12 -in a.p12 -passin pass:«‹pw›»
keytool -list -storepass «‹pw›»
deploy --token «‹a24›» --yes
kubectl create secret generic db --from-literal=password=«‹pw›»
echo '«‹pw›»' | sudo -S true
htpasswd -bc /etc/nginx/users ci «‹pw›»
CREATE USER app IDENTIFIED BY '«‹word›»';
ALTER ROLE app WITH PASSWORD '«‹pw›»';
requirepass «‹pw›»
ci:«$2b$12$‹a53›»
otpauth://totp/shop?secret=«‹U16›»&issuer=shop
the root password is «‹pw›»
the password for the staging database is «‹pw›»
we changed the password to «‹pw›»
the password is "«‹word›»"
use «‹pw›» as the admin password
log in with admin / «Tx‹pw›»
the API key is «‹h32›»
our deploy token was «‹a24›»
数据库密码是«‹pw›»
密码：«‹pw›»
root 的密码改成了 «‹pw›»
密钥为«‹h32›»
令牌：«‹a24›»
notes-«ghp_‹a36›».md
«ghp\_‹a36›»
""")

WHOLE = rows(r"""
«-----BEGIN RSA PRIV¦ATE KEY-----⏎‹b64›⏎‹b64›⏎‹b10›==⏎-----END RSA PRIVATE KEY-----»
key: |⏎  «-----BEGIN OPENSSH PRIV¦ATE KEY-----⏎  ‹b70›⏎  ‹b70›⏎  -----END OPENSSH PRIVATE KEY-----»⏎
{"private_key": "«-----BEGIN PRIV¦ATE KEY-----\n‹b64›\n‹b30›\n-----END PRIVATE KEY-----»\n"}
«-----BEGIN PGP PRIV¦ATE KEY BLOCK-----⏎⏎‹b64›⏎‹b20›⏎=‹b4›⏎-----END PGP PRIVATE KEY BLOCK-----»
«-----BEGIN EC PRIV¦ATE KEY-----⏎Proc-Type: 4,ENCRYPTED⏎DEK-Info: AES-128-CBC,‹h32›⏎⏎‹b64›»⏎
database:⏎  user: app⏎  password: «‹word›»⏎  port: 5432
env:⏎  - name: DB_PASSWORD⏎    value: «‹pw›»
api_token: >-⏎  «‹h40›»
The password:⏎«‹pw›»
machine git.example.org⏎  login ci⏎  password «‹word›»
| Host | User | Password |⏎|---|---|---|⏎| db | app | «‹pw›» |
| Service | API key |⏎|---|---|⏎| maps | `«‹h32›»` |
| password | «‹pw›» |
mysqldump -h db \⏎  -u app -p«‹pw›» shop
{"log": "first\n«ghp_‹a36›»\nlast"}
""")

BENIGN = rows(r"""
id: ‹h32›
source_digest: ‹h64›
key: api-pydantic
key: python-3-11-minimum
key: oauth2-token-ttl
key: ‹h32›
{"key": "‹h32›", "claim": "‹h32›", "topic": "secrets", "lease": "‹h32›"}
source_session: ‹uuid›
source_session: ‹a40›
"source_session": "‹u43›"
source_session: session_01‹a32›
Curate-Record: ‹h32›
supersedes_submission: 20270101T000000Z-rotate-the-token-‹h32›.md
cwd: /tmp/pytest-of-root/pytest-12/popen-gw0/test_secret_in_a_TitleIsRefused0/home
cwd: /private/var/folders/‹l2›/‹l30›/T/tmp‹l8›/Shop2
cwd: /tmp/pytest-of-root/pytest-3/test_password_is_refused_Case10/store
project: github.com/acme/token-service
git@github.com:acme/shop.git and ssh://git@git.example.org:2222/shop.git
The token bug was fixed in ‹h40›.
Rotate the secret (commit ‹h7›) before the release.
- Rotate the API key `‹h8›` (fact, active)
| token refresh | ‹h7› | merged |
fingerprint: ‹h64›
image: registry.example.org/shop:v1.2@sha256:‹h64›
"integrity": "sha512-‹b86›=="
ssh-ed25519 AAAAC3NzaC1lZDI1NTE5‹b48› ci@build
-----BEGIN CERTIFICATE-----⏎MII‹b61›⏎‹b64›⏎‹b40›⏎-----END CERTIFICATE-----
A key file starts with -----BEGIN OPENSSH PRIV¦ATE KEY----- and must be mode 0600.
public_key = "‹b43›="
STRIPE_PUBLISHABLE_KEY=pk_live_‹a40›
next_page_token: ‹a40›
https://docs.example.org/document/d/‹u44›/edit
http://localhost:5173/@vite/client
The password is hashed with argon2id.
The password is SHA-256 hashed, and the old password was base64-encoded.
The password is 12-character at least.
The password for the database is in 1Password.
Password: see the runbook
password: required
password: string
password: Optional[str] = None
password = form.cleaned_data["password1"]
connect(user=user, password=password2)
self.password = db_password
password=None
POSTGRES_PASSWORD=postgres
DB_PASSWORD=changeme
DB_PASSWORD=your-password-here
DB_PASSWORD=$(cat /run/secrets/db)
DB_PASSWORD_FILE=/run/secrets/db
password: "{{ vault_db_password }}"
password: !vault |
password: [secret]
password = input("Password: ")
"password": "Enter your password"
secret: shop-tls-2024
secretKeyRef: {name: db-v2, key: password}
token = tokens[0]
token: IDENTIFIER
api_key=config.openai_api_key
API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
GITHUB_TOKEN=ghp_your_token_goes_right_here_0123456789
AKIAIOSFODNN7¦EXAMPLE
sk-learn-compatible-estimator-interface-for-pipelines
mysql -u root -p shop
mysql -h db -P3306 --password --protocol=tcp
docker run --name mysql -p3306:3306 mysql:8
docker run -u 1000:1000 -p 8080:80 shop
mkdir -p build/mysql && ssh -p 2222 build
rsync -a build01:/srv/shop2 .
redis-cli -a "$REDIS_PASSWORD" ping
The --password option is deprecated.
Use --token to pass it.
curl -u "$USER:$TOKEN" https://ci.example.org
postgres://USER:PASSWORD@HOST/shop
https://x-access-token:${GITHUB_TOKEN}@github.com/acme/shop
Bearer authentication/authorization is handled by the gateway.
Basic configuration comes first.
All tests pass: 1423passed in 12s
ci ALL=(ALL) NOPASSWD: /usr/bin/systemctl
max_tokens=200000
密码必须至少包含12个字符。
密码使用bcrypt加密，令牌有效期为3600秒。
密钥存放在 AWS_SECRETS_MANAGER 中。
| Setting | Password |⏎|---|---|⏎| staging | required |
""")

ALL_INLINE = TOKENS + INLINE + wording_cases.INLINE + setting_cases.INLINE
ALL_WHOLE = WHOLE + wording_cases.WHOLE + setting_cases.WHOLE
ALL_BENIGN = BENIGN + wording_cases.BENIGN + setting_cases.BENIGN


def leaks(seed=0):
    return draw_leaks(seed, ALL_INLINE, ALL_WHOLE)


def benign(seed=0):
    return draw_benign(seed, ALL_BENIGN)
