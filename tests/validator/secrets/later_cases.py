"""More cases that the gate was tuned to, written later. `templates` explains how to read them."""

from tests.validator.secrets.templates import draw_benign, draw_leaks, rows

INLINE = rows(r"""
export CLAUDE_CODE_OAUTH_TOKEN=«sk-ant-oat01-‹u95›»
DEEPSEEK_API_KEY=«sk-‹h32›»
"GITHUB_PERSONAL_ACCESS_TOKEN": "«github_pat_‹a22›_‹a59›»"
https://x-access-token:«ghs_‹a36›»@github.com/acme/shop
huggingface-cli login --token «hf_‹L34›»
SENDGRID=«SG.‹u22›.‹u43›»
stripe.api_key = "«sk_test_‹a99›»"
new Octokit({ auth: "«‹h40›»" })
TOGETHER_API_KEY=«‹h64›»
ELEVENLABS_KEY=«sk_‹h48›»
PAGERDUTY_TOKEN=«u+‹u18›»
AUTH0_CLIENT_SECRET=«‹u64›»
OKTA_API_TOKEN=«00‹u40›»
LINODE_TOKEN=«‹h64›»
HCLOUD_TOKEN=«‹a64›»
ARM_CLIENT_SECRET="«‹a5›~‹u34›»"
B2_APPLICATION_KEY=«K00‹b28›»
CLOUDINARY_URL=cloudinary://‹d15›:«‹u27›»@shop
RESTIC_PASSWORD=«‹word›»
BORG_PASSPHRASE='«‹phrase›»'
KEYCLOAK_ADMIN_PASSWORD=«‹pw›»
LDAP_BIND_PW=«‹pw›»
MAIL_PASSWORD=«‹w16›»
COOKIE_SIGNING_KEY=«‹l48›»
AIRFLOW__CORE__FERNET_KEY=«‹u43›=»
K3S_TOKEN=«K10‹h64›::server:‹h32›»
TF_VAR_admin_password=«‹pw›»
secret_access_key = «‹a40›»
basic_auth_password: «‹pw›»
bot_token: "«‹d10›:AA‹u33›»"
unsealKey: «‹b44›»
admin.password=«‹pw›»
signing.password=«‹pw›»
"ConnectionString": "Host=db;Username=app;Password=«‹pw›»"
nats://svc:«‹a20›»@nats:4222
sqlserver://db:1433;database=shop;user=sa;password={«‹pw›»}
snowflake://etl:«‹pw›»@acct/db
rtsp://admin:«‹pw›»@192.168.1.64/stream1
ldap://cn=admin:«‹pw›»@ldap.example.org
socks5://u1:«‹l12›»@proxy.example.org:1080
https://elastic:«‹a20›»@es.example.org:9200
https://blob.example.org/c?sp=racw&se=2027-01-01&sig=«‹a20›%2B‹a22›%3D»
https://bucket.example.org/k?AWSAccessKeyId=x&Signature=«‹a26›%3D»&Expires=1
https://git.example.org/api/v4/projects?private_token=«‹u20›»
wss://stream.example.org/v2?apiKey=«‹a32›»
https://raw.example.org/a/b/main/c?token=«GHSAT0‹U34›»
https://chat.example.org/hooks/«‹l26›»
Authorization: Bearer «‹jwt›.‹u86›»
authorization=Basic «‹basic›»
X-Hasura-Admin-Secret: «‹a32›»
DD-APPLICATION-KEY: «‹h40›»
X-Shopify-Access-Token: «shpat_‹h32›»
req.Header.Set("Authorization", "Bearer «‹a40›»")
xhr.setRequestHeader('X-API-Key', '«‹h32›»')
Cookie: csrftoken=«‹a32›»
document.cookie = "auth=«‹l40›»; path=/"
PHPSESSID=«‹l26›»
PGPASSWORD='«‹pw›»' pg_dump -h db shop
mariadb --user=root --password=«‹pw›»
svn checkout --username ci --password «‹pw›» https://svn.example.org
podman login --password «‹a24›» registry.example.org
oc login --token=«sha256~‹u43›» --server=https://api.example.org
argocd login cd.example.org --username admin --password «‹a16›»
http -a ci:«‹pw›» example.org/api
lftp -u backup,«‹pw›» ftp.example.org
jarsigner -keystore a.jks -storepass «‹pw›» app.apk
fly secrets set DATABASE_PASSWORD=«‹a20›»
vault kv put secret/db password=«‹pw›»
aws ssm put-parameter --name /db/password --value «‹pw›» --type SecureString
echo "root:«‹pw›»" | chpasswd
cloudflared tunnel run --token «eyJhIjoi‹a150›»
tailscale up --authkey=«tskey-auth-‹a12›-‹a32›»
SET PASSWORD FOR app = '«‹pw›»';
db.createUser({user: "app", pwd: "«‹pw›»"})
var apiKey string = "«‹a32›»"
val token = "«‹h40›»"
#define WIFI_PASSWORD "«‹pw›»"
$db_pass = '«‹pw›»';
config :app, secret_key_base: "«‹b64›»"
new BasicAWSCredentials("id", "«‹b40›»")
The router's admin password is still «‹pw›».
Ops sent the new VPN password, «‹pw›», this morning.
It only connected after I used «‹pw›» for the password.
Log in to Grafana as admin with «‹pw›»
The sudo password on the build box: «‹pw›»
Old password «‹pw›» no longer works.
The zip's passphrase is '«‹pw›»'
The bot authenticates with the token «‹a30›»
I generated a new API key, «‹h40›», and it works.
Client secret (expires in June): «‹u40›»
Current deploy key → «‹a40›»
db pass is «‹pw›»
服务器root密码：«‹pw›»
Redis的密码设为«‹a16›»后重启
登录口令是«‹pw›»。
企业微信的secret为«‹u43›»
把«AIza‹u35›»填到配置里
пароль: «‹pw›»
""")

WHOLE = rows(r"""
smtp:⏎  host: mail.example.org⏎  username: shop⏎  password: '«‹pw›»'
[registries.internal]⏎token = "«‹a32›»"
github.com:⏎    user: ci⏎    oauth_token: «gho_‹a36›»
{⏎  "auths": {⏎    "registry.example.org": {⏎      "auth": "«‹basic›»"⏎    }⏎  }⏎}
- name: API_TOKEN⏎  value: "«‹h32›»"
network={⏎  ssid="Office"⏎  psk="«‹word›»"⏎}
*:*:*:postgres:«‹pw›»
```⏎«-----BEGIN ENCRYPTED PRIV¦ATE KEY-----⏎‹b64›⏎‹b64›⏎-----END ENCRYPTED PRIVATE KEY-----»⏎```
Login details⏎⏎    user      ci⏎    password  «‹pw›»
| Name | Value |⏎|---|---|⏎| `MAPS_API_KEY` | `«‹h32›»` |
Root Token: «hvs.‹a24›»⏎Unseal Key 1: see the safe
curl https://api.example.org \⏎  -H 'x-api-key: «‹a40›»' \⏎  -d '{}'
""")

BENIGN = rows(r"""
The password check moved to auth/v2 in ‹h8›.
‹h7› stops logging the bearer token.
Bisecting the login failure ended at ‹h40›.
Tag v3.2.0 (‹h12›) is the first with token rotation.
The leaked key was revoked; see incident INC-20260714.
User ‹uuid› cannot reset their password.
The correlation id for the failed token call was ‹uuid›.
The secret's version id is ‹uuid›.
traceparent: 00-‹h32›-‹h16›-01
If-None-Match: W/"‹h27›"
Content-MD5: ‹b22›==
<script integrity="sha384-‹b64›" crossorigin="anonymous">
Digest: sha256:‹h64›
oid sha256:‹h64›
"content-hash": "‹h32›",
Change-Id: I‹h40›
Key fingerprint = ‹h4› ‹h4› ‹h4› ‹h4› ‹h4›
ssh-rsa AAAAB3NzaC1yc2E‹b200› dev@laptop
recipient: age1‹l58›
RECAPTCHA_SITE_KEY=6L‹u38›
NEXT_PUBLIC_GA_ID=G-‹U10›
CLOUDFLARE_ZONE_ID=‹h32›
TWILIO_ACCOUNT_SID=AC‹h32›
COGNITO_USER_POOL_ID=eu-west-1_‹a9›
The Mongo document is ObjectId("‹h24›").
The response was msg_01‹a22› and used 1532 tokens.
The Notion page is https://notes.example.org/Password-policy-‹h32›
Slack thread: https://acme.example.org/archives/C0‹U9›/p‹d16›
The build log is /var/lib/docker/containers/‹h64›/json.log
target/debug/deps/token_store-‹h16›
Snapshot snap-0‹h16› is encrypted with the default key.
The volume is encrypted with AES256-GCM.
Users authenticate with OAuth2 or SAML2.
We sign in with Auth0's Universal Login.
Passwords older than 180d must be changed.
The password field accepts UTF-8 up to 72 bytes.
The password test is flaky with Python312 on Windows11.
Password reset links are valid for 3600s.
The password was never the problem; port 5433 was.
The password is set by Terraform.
The password is generated per environment.
Password: ask the on-call engineer
Passphrase: (none)
Enter passphrase for key '/home/dev/.ssh/id_ed25519':
[sudo] password for dev:
Access denied for user 'app'@'10.0.3.7' (using password: YES)
error: invalid token: signature has expired
SyntaxError: Unexpected token '<' at position 0
Secret "db-credentials-‹l5›" not found
The API key header was renamed to X-Api-Key-V2.
The token bucket refills at 100req/s.
Input tokens: 182340, output tokens: 9120
The secret sauce is batching 64x.
The primary key is (tenant_id, created_at).
Sort key: 2026-07-26T10:15:00Z#order
The i18n key is checkout.step2.password_hint.
The feature flag key is new-login-2026q3.
The license is Apache-2.0, and no license key is needed.
NPM_TOKEN=${NPM_TOKEN}
//registry.example.org/:_authToken=${NODE_AUTH_TOKEN}
DATABASE_PASSWORD=[FILTERED]
API_TOKEN=xxxx-xxxx-xxxx-xxxx
SLACK_BOT_TOKEN=xoxb-your-bot-token
client_secret: "<from the portal>"
password: "{{ lookup('env', 'DB_PASS') }}"
password: !Ref DbPassword
password: '{{resolve:secretsmanager:prod/db:SecretString:password}}'
password = data.vault_generic_secret.db.data["password"]
password: SecretStr
password_confirmation: params[:password_confirmation]
user.set_password(raw_password)
const { password, token } = req.body;
apiKey: import.meta.env.VITE_API_KEY
token = base64.b64encode(payload).decode()
secret: true
passwordless: enabled
PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]
AUTH_USER_MODEL = "accounts.User"
TOKEN_URL=https://sso.example.org/oauth2/token
SECRET_NAME=shop/prod/db2
kubectl get secret db -o jsonpath='{.data.password}' | base64 -d
aws secretsmanager get-secret-value --secret-id prod/db01
docker build --secret id=npmrc,src=$HOME/.npmrc .
mysql -uroot -p < dump2026.sql
sudo -u postgres psql -p 5433
journalctl -u nginx -p warning
zip -r build2.zip dist
ssh-keygen -t ed25519 -N "" -f deploy2
amqp://guest:guest@localhost:5672/
https://user:<token>@git.example.org/shop.git
Authorization: Bearer {access_token}
Cookie: a=1; b=2
忘记密码的流程在PR#1234里改过。
密钥轮换周期为90天，由KMS管理。
数据库密码不要提交到git2仓库。
""")


def leaks(seed=0):
    return draw_leaks(seed, INLINE, WHOLE)


def benign(seed=0):
    return draw_benign(seed, BENIGN)
