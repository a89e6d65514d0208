"""More cases that the gate was tuned to: the looser ways in which notes mention a credential."""

from tests.validator.secrets.templates import rows

INLINE = rows(r"""
«re_‹a8›_‹a24›»
«fw_‹a24›»
«csk-‹l48›»
«jina_‹h32›‹a28›»
«rnd_‹a28›»
«tfp_‹a44›_‹a14›»
«ATBB‹a32›»
«cio‹a32›»
«AQ.Ab8RN6‹u44›»
«vck_‹a56›»
«sk-lf-‹uuid›»
«fc-‹h32›»
«e2b_‹h40›»
«pa-‹u43›»
«1/‹d16›:‹h32›»
«AAAAAAAAAAAAAAAAAAAAA‹a20›%2B‹a24›%3D‹a50›»
«‹h32›.‹a16›» is the Zhipu API key
«‹h40›» is the deploy token
wandb login «‹h40›»
ngrok config add-authtoken «‹a27›_‹a21›»
vault login «s.‹a24›»
snyk auth «‹uuid›»
cargo login «‹a32›»
kubeadm join 10.0.0.5:6443 --token «‹l6›.‹l16›»
npm config set //registry.example.org/:_authToken «‹uuid›»
git config --global github.token «‹h40›»
heroku config:set SMTP_PASS=«‹word›»
setx OPENWEATHER_APPID «‹h32›»
$env:DB_PASSWORD = "«‹pw›»"
set -gx API_TOKEN «‹l32›»
ENV DB_PASSWORD «‹pw›»
mc alias set local http://localhost:9000 minio «‹pw›»
az login --service-principal -u ‹uuid› -p «‹u34›» --tenant ‹uuid›
smbclient //files/share -U 'ci%«‹pw›»'
net use Z: \\files\share /user:ci «‹pw›»
net user deploy «‹pw›» /add
mount -t cifs //files/share /mnt -o username=ci,password=«‹pw›»,vers=3.0
nmcli dev wifi connect Office password «‹pw›»
wpa_passphrase Office «‹pw›»
openssl enc -aes-256-cbc -k «‹pw›» -in a.tar
cypher-shell -u neo4j -p «‹pw›»
cqlsh db -u app -p «‹pw›»
twine upload -u ci -p «‹pw›» dist/*
mysqladmin -u root password '«‹pw›»'
snmpwalk -v2c -c «‹pw›» switch1
AUTH «‹pw›»
xfreerdp /u:ci /p:«‹pw›» /v:desk
gpg --batch --passphrase «‹word›» -d a.gpg
PrivateKey = «‹b43›=»
PresharedKey = «‹b43›=»
client-key-data: «‹b120›»
APP_KEY=base64:«‹b43›=»
SENTRY_DSN=https://«‹h32›»@o1.ingest.example.org/42
WALLET_PRIVATE_KEY=0x«‹h64›»
ansible_become_pass: «‹pw›»
GF_SECURITY_ADMIN_PASSWORD=«‹word›»
NEO4J_AUTH=neo4j/«‹pw›»
BASIC_AUTH=ci:«‹pw›»
SMTP_PASSWORD="«‹w4› ‹w4› ‹w4› ‹w4›»"
TOTP_SEED=«‹U32›»
JWT_SECRET=«‹word›»
SESSION_SECRET="«‹phrase›»"
https://api.example.org/data?q=Oslo&appid=«‹h32›»
https://mainnet.infura.io/v3/«‹h32›»
https://app.example.org/reset?token=«‹u32›»
https://app.example.org/cb#access_token=«‹u40›»&type=bearer
https%3A%2F%2Fapi.example.org%2F%3Fapi_key%3D«‹h32›»%26q%3D1
PASSWORD = os.getenv("DB_PASSWORD", "«‹pw›»")
const key = process.env.API_KEY || '«‹h32›»';
DB_PASSWORD=${DB_PASSWORD:-«‹pw›»}
DriverManager.getConnection(url, "app", "«‹pw›»")
ftp.login("ci", "«‹pw›»")
const dbPassword: string = '«‹pw›»'
storePassword "«‹word›»"
user admin, password «‹pw›»
(user: admin, pass: «‹pw›»)
creds are admin:«‹pw›»
username/password: admin/«‹pw›»
the wifi password is «‹word›».
the password is «hunter‹d1›»
the password is «correct-horse-‹word›-staple»
the password (rotated in March) is now «‹pw›»
the password, which ops gave me, is «‹pw›»
Grafana's admin password happens to be «‹pw›»
the token I got from the dashboard is «‹h40›»
it accepts the key «‹h32›» as API key
the secret we use to sign webhooks is «‹h40›»
unlock it with passphrase "«‹phrase›»"
the PIN is «‹d6›»
the recovery code is «‹U5›-‹U5›-‹U5›-‹U5›»
Passwort: «‹pw›»
mot de passe : «‹pw›»
senha: «‹pw›»
パスワードは«‹pw›»です
账号admin密码«‹pw›»
测试环境的token是«‹h32›»
把api_key设置为«‹l32›»即可
""")

WHOLE = rows(r"""
apiVersion: v1⏎kind: Secret⏎data:⏎  db: «‹basic›»
variable "db_password" {⏎  default = "«‹pw›»"⏎}
[pypi]⏎username = ci⏎password = «‹word›»
## Password⏎⏎«‹pw›»
User: admin⏎Pass: «‹pw›»
.example.org	TRUE	/	TRUE	1790000000	session	«‹l32›»
host,user,password⏎db,app,«‹pw›»
Access key ID: see the console⏎Secret access key: «‹b40›»
{"kty": "oct", "k": "«‹u43›»"}
password:⏎  «‹word›»
""")

BENIGN = rows(r"""
inbox/pending/rotate-api-key.‹h12›.md
inbox/pending/db-password.‹h12›.md
inbox/rejected/2027/01/secret.‹h12›.md: it was edited
inbox/pending/token.‹h12›.md
source_file: password.‹h12›.md
memory/index/project-secrets.‹h8›/api-key.‹h8›.md
memory/rollout_summaries/2027/01/2027-01-01T01-02-03-allow.‹h12›.md
{"subject": "allow:‹h64›", "outcome": "allowed", "reason": "a test token"}
- [‹h10›] Rotate the deploy token
- Rotate the admin password [‹h10›]
- Rotate the admin password (‹h10›)
- Rotate the admin password `‹h10›`
Never commit the password. `‹h10›`
Superseded "Rotate the password" by ‹h10›.
Submission ‹h10› is rejected: it holds a password
key:api-token ‹h32›
key: db-password-2026
key: stripe-api-key-v2
topic: password⏎key: argon2-params
topic: secrets⏎submission: ‹h32›
source_session: rollout-2027-01-01T01-02-03-‹uuid›
source_session: agent-‹h17›
cwd: /tmp/tmp‹l8›/test_token0/‹a8›
cwd: /home/dev/.codex/worktrees/‹h4›/password-reset2
/tmp/claude-1000/-home-dev-Shop2/‹uuid›/tasks/‹l9›.output
The password reset bug was fixed in ‹h7›.
The fix for the password check is ‹h7›.
The commit that removed the token is ‹h40›.
The commit that leaked the password was ‹h10›.
Password reset: PROJ-1234
The password policy is described in SEC-2041.
The password is in vault/prod/db01.
The password for db01 is on host build02.
Passwords are hashed with bcrypt(12).
The password field is varchar(255).
Password minimum is 12chars.
The password prompt appears on Ubuntu22.04 only.
The password is different on staging2.
The password is rotated.
The password is missing.
The password is case-sensitive.
The password is mandatory.
The password is elsewhere.
The password is whatever you chose at setup.
The secret is called prod/db/Main2.
The secret is StripeKeyV2 in the key vault.
The token is ERC20-compatible.
Tokens use RS256; the key is 2048-bit RSA.
The signing key id is ‹h16›.
The API key's last four characters are ‹h4›.
KMS key: arn:aws:kms:eu-west-1:‹d12›:key/‹uuid›
AZURE_CLIENT_ID=‹uuid›
GOOGLE_CLIENT_ID=‹d12›-‹l32›.apps.googleusercontent.com
GOOGLE_APPLICATION_CREDENTIALS=/etc/gcp/shop-‹h12›.json
SSH_AUTH_SOCK=/tmp/ssh-‹a12›/agent.1234
git config user.signingkey ‹h16›
gpg --recv-keys ‹h40›
apt-key adv --keyserver keys.example.org --recv-key ‹h16›
token_endpoint: https://login.example.org/‹uuid›/oauth2/v2.0/token
PASSWORD_MIN_LENGTH=12
TOKEN_TTL=86400000
AUTH_PROVIDER=auth0
auth: oauth2-proxy
password_encryption = scram-sha-256
password: z.string().min(8)
password = models.CharField(max_length=128)
const token = await getToken(user.id)
tokens: 1,234,567
3 pass, 0 fail
pass: 1200/1200
--- PASS: TestLogin2 (0.01s)
PASS: test_utf8_names
ok  pass 12.345s
jsonwebtoken: ^9.0.2
passport-oauth2@1.8.0
"js-tokens": "^4.0.0"
1password-cli 2.30.0
login fails on web01/Chrome120
account acme/Shop2024 owns the runner
Sign in at https://sso.example.org/Login2FA
docker login -u ci --password-stdin registry.example.org
psql -U app -p 5432 shop
ssh -u ci -p 2222 build
gcloud auth login dev2@example.org
vault login -method=oidc
npm login --registry=https://npm.example.org
The pin is 2.14.4.
We pin 123456 as the seed.
seed: ‹d10›
The contract is at 0x‹h40›.
The migration is 20260726120000_AddPasswordResetTokenToUsers2.
class OAuth2AuthorizationCodeGrantRequestEntityConverterV2
data:image/png;base64,iVBORw0KGgo‹b80›
https://www.youtube.com/watch?v=‹u11›&list=PL‹u32›
PublicKey = ‹b43›=
密码重置功能在 v2.3.1 中修复。
密码错误时返回 HTTP401。
令牌刷新的问题在 ‹h7› 中修复。
修改密码的接口是 /api/v2/password。
""")
