"""More cases that the gate was tuned to: settings, headers and connection strings."""

from tests.validator.secrets.templates import rows

INLINE = rows(r"""
ANTHROPIC_AUTH_TOKEN=«sk-ant-oat01-‹u95›»
OpenAI(api_key="«sk-svcacct-‹u100›»")
gh auth login --with-token <<< «gho_‹a36›»
git clone https://oauth2:«glpat-‹u20›»@git.example.org/a/b.git
git remote set-url origin https://ci:«‹a20›»@git.example.org/a.git
pip install --index-url https://deploy:«‹pw›»@packages.example.org/simple shop
--extra-index-url=https://__token__:«‹a32›»@packages.example.org
aws_access_key_id = «AKIA‹U16›»
"SecretAccessKey": "«‹b40›»",
"SessionToken": "«‹b200›»"
SLACK_SIGNING_SECRET=«‹h32›»
SLACK_USER=«xoxp-‹d11›-‹d11›-‹d13›-‹h32›»
TWILIO_AUTH_TOKEN=«‹h32›»
CLOUDFLARE_API_TOKEN=«‹u40›»
X-Auth-Key: «‹h37›»
VERCEL_TOKEN=«‹a24›»
ALGOLIA_ADMIN_KEY=«‹h32›»
MISTRAL_API_KEY: «‹a32›»
COHERE_KEY='«‹a40›»'
AZURE_OPENAI_KEY=«‹a84›»
RAILS_MASTER_KEY=«‹h32›»
NEXTAUTH_SECRET=«‹b43›=»
ENCRYPTION_KEY="«‹h64›»"
MINIO_ROOT_PASSWORD: «‹pw›»
- REDIS_PASSWORD=«‹a16›»
docker run -e MSSQL_SA_PASSWORD='«‹pw›»' mssql
helm install db chart --set auth.rootPassword=«‹pw›»
terraform apply -var 'db_password=«‹pw›»'
ansible-playbook site.yml -e ansible_ssh_pass=«‹pw›»
java -Djavax.net.ssl.keyStorePassword=«‹pw›» -jar app.jar
mvn sonar:sonar -Dsonar.login=«‹h40›»
wget --http-password=«‹pw›» https://files.example.org/a
mongosh --username app --password «‹pw›» --host db
influx write --token «‹u86›==»
gitlab-runner register --registration-token «‹u20›»
codecov -t «‹uuid›»
curl -X POST -d 'grant_type=password&username=ci&password=«‹pw›»' https://sso.example.org
curl -d client_secret=«‹a32›» https://sso.example.org/token
curl -H 'X-Vault-Token: «hvs.‹u24›»' https://vault.example.org
curl -H "apikey: «‹jwt›.‹u43›»" https://db.example.org
curl --cookie "remember_token=«‹h40›»" https://app.example.org
X-Goog-Api-Key: «AIza‹u35›»
X-CSRF-Token: «‹u43›»
authorization: "Bearer «‹uuid›»"
Authorization: ApiKey «‹b58›==»
headers={"X-Api-Token": "«‹l40›»"}
Cookie: _gitlab_session=«‹h32›»; preferred_language=en
set-cookie: connect.sid=«s%3A‹u32›.‹a43›»; HttpOnly
mysql+pymysql://root:«‹pw›»@127.0.0.1/shop?charset=utf8mb4
smtp://mailer%40example.org:«‹a16›»@smtp.example.org:587
clickhouse://default:«‹a12›»@ch:9000
https_proxy=http://dev:«‹pw›»@proxy.example.org:3128
sftp://backup:«‹word›»@nas.example.org/home
Driver={ODBC Driver 18};Uid=app;Pwd=«‹pw›»;
DefaultEndpointsProtocol=https;AccountName=a;AccountKey=«‹b86›==»;EndpointSuffix=example.org
cache.example.org:6380,password=«‹b43›=»,ssl=True
sasl.jaas.config=PlainLoginModule required username="app" password="«‹a24›»";
https://storage.example.org/o?X-Goog-Signature=«‹h256›»
https://cdn.example.org/v.mp4?Expires=1790000000&Signature=«‹u120›»&Key-Pair-Id=K‹U12›
https://fn.example.org/api/run?code=«‹u54›==»
http://localhost:8888/lab?token=«‹h48›»
https://oapi.example.org/robot/send?access_token=«‹h64›»
//npm.example.org/:_password=«‹basic›»
npmAuthToken: "«‹uuid›»"
oauth_token: «‹h40›»
refresh_token = «1//0‹u60›»
cfg.Password = "«‹pw›»"
private static final String API_SECRET = "«‹a32›»";
let password: &str = "«‹pw›»";
'secret' => '«‹a40›»',
<property name="password" value="«‹pw›»"/>
jwt.sign(payload, "«‹a32›»")
psycopg.connect(host="db", user="app", password="«‹word›»")
CREATE LOGIN app WITH PASSWORD = '«‹pw›»';
bind_password: "«‹pw›»"
wpa-psk "«‹pw›»"
The staging DB password is `«‹pw›»`, same user as before.
I reset the Jenkins password to **«‹pw›»** for now.
Temporary password for the new account: «‹pw›»
You can get in as root with password «‹pw›»
SSH works with user pi and the password «‹pw›»
The keystore opens with «‹pw›»
Test account: qa@example.org / «‹pw›»
Use this token for the metrics API: «‹a32›»
My personal access token: «‹h40›»
The Datadog app key («‹h40›») has read scope only.
Their webhook signing secret is «‹l32›»
License key: «‹U5›-‹U5›-‹U5›-‹U5›-‹U5›»
pw: «‹pw›»
生产库的密码为«‹pw›»，请勿外传
用户名：admin，密码：«‹pw›»
接口的AppSecret是«‹h32›»
请使用«sk-‹a48›»调用模型
访问令牌«ghp_‹a36›»已过期
トークンは«‹a32›»です
비밀번호: «‹pw›»
""")

WHOLE = rows(r"""
services:⏎  db:⏎    environment:⏎      POSTGRES_USER: app⏎      POSTGRES_PASSWORD: «‹word›»
[client]⏎user=root⏎password=«‹pw›»
[default]⏎aws_secret_access_key=«‹b40›»⏎region=eu-west-1
users:⏎- name: admin⏎  user:⏎    token: «‹l64›»
stringData:⏎  api-key: «‹a24›»
<server>⏎  <id>releases</id>⏎  <password>«‹pw›»</password>⏎</server>
default login anonymous⏎machine api.example.org⏎login ci@example.org⏎password «‹uuid›»
> «-----BEGIN DSA PRIV¦ATE KEY-----⏎> ‹b64›⏎> ‹b64›⏎> -----END DSA PRIVATE KEY-----»
TLS_KEY="«-----BEGIN PRIV¦ATE KEY----- ‹b64› ‹b64› -----END PRIVATE KEY-----»"
| Env | Token | Owner |⏎|:--|:--|:--|⏎| prod | «‹a28›» | ops |
- **Username:** ci⏎- **Password:** `«‹pw›»`
Export the API key:⏎⏎```⏎«‹a36›»⏎```
{⏎  "type": "authorized_user",⏎  "client_secret": "«‹u24›»"⏎}
""")

BENIGN = rows(r"""
Token refresh was rewritten between ‹h7› and ‹h7›.
Cherry-pick ‹h12› to get the password reset fix.
git revert ‹h40›  # restores the old token format
HEAD is now at ‹h7› Remove hard-coded secret
The secret scanning job failed on run ‹d11›.
Tenant ‹uuid› has password login switched off.
The token for tenant ‹uuid› expires hourly.
x-request-id: ‹uuid›
X-Amz-Cf-Id: ‹u54›==
x-amz-content-sha256: ‹h64›
--hash=sha256:‹h64›
checksum = "‹h64›"
rev = "‹h40›"
resolved "https://packages.example.org/js-tokens-4.0.0.tgz#‹h40›"
narHash = "sha256-‹b43›="
key: ${{ runner.os }}-pip-${{ hashFiles('**/requirements.txt') }}
restore-keys: Linux-node20-‹h16›
s3://shop-assets/uploads/2026/07/‹uuid›.png
Object key: exports/2026-07-26/‹h32›.csv
The Redis key is session:‹d6›:cart.
The partition key is customerId#2026.
The pod is auth-token-service-‹h9›-‹l5›.
Deployment dpl_‹a28› serves the login page.
Customer cus_‹a14› has the failing payment pi_‹a24›.
The AMI is ami-0‹h16› and the key pair is deploy-2026.
arn:aws:secretsmanager:eu-west-1:‹d12›:secret:prod/db-‹a6›
projects/‹d12›/secrets/db-password/versions/3
https://shop.vault.example.org/secrets/DbPassword/‹h32›
The certificate's serial is ‹h32›.
kid: ‹h40›
Passwords need 12+ characters, one digit and one of !@#$%.
Password hashing moved from PBKDF2 to scrypt in v4.2.
The password column was widened to 255 in migration 0042.
Password login is broken on iOS17 and Safari17.4.
The password prompt times out after 120s.
Use a password manager such as KeePassXC or 1Password8.
The default password is printed on first start.
The password is the same as the VPN one.
The admin password is kept in the ops vault under shop-prod-01.
If the password is wrong, Postgres returns 28P01.
A bad password gives ORA-01017, not a timeout.
The password error is ER_ACCESS_DENIED_ERROR (1045).
Forgot password: handled by Auth0.
Password rotation: every 90 days.
Token: expires after 15m
Secrets: none in this repository
Credentials come from the EC2 instance profile.
Credentials are cached in ~/.aws/sso/cache/‹h40›.json.
The API key is read from STRIPE_API_KEY_V2 at start.
The token is passed with X-Forwarded-Access-Token.
The secret is mounted at /var/run/secrets/app/v1.
The token limit is 200000 for claude-sonnet-4-5-20250929.
Count tokens with cl100k_base, not o200k_base.
The tokenizer is meta-llama/Llama-3.1-8B-Instruct.
pad_token = "<|endoftext|>"
Design tokens use color-primary-500 as the accent.
The key exchange is curve25519-sha256@example.org.
The signing key is ECDSA-P256-SHA256.
Press the F12 key to open DevTools.
export GITHUB_TOKEN="$(op read op://dev/github/token)"
API_KEY=
API_KEY=""
SECRET_KEY=replace-me-in-production
AWS_SECRET_ACCESS_KEY=<secret access key>
OPENAI_API_KEY=sk-proj-****‹a4›
DB_PASSWORD=%DB_PASSWORD%
password = var.db_password
password = random_password.db.result
password: <%= ENV["DB_PASSWORD"] %>
password: process.env.DB_PASSWORD,
password_hash = bcrypt.hashpw(password, salt)
String password = request.getParameter("password");
if (password.length < 8) return;
token, err := jwt.Parse(raw, keyFunc)
secret_key = secrets.token_urlsafe(32)
apiKey?: string;
<input type="password" name="password" autocomplete="current-password">
credentials: 'include'
persist-credentials: false
id-token: write
automountServiceAccountToken: false
existingSecret: postgres-credentials-v2
openssl rand -hex 32 makes a good secret.
ssh -i ~/.ssh/id_ed25519 -p 2222 deploy@build01
mysql --login-path=prod -e 'select 1'
docker run -u app -p 127.0.0.1:5432:5432 postgres:16
git push -u origin feature/password-reset2
curl -u ci https://ci.example.org prompts for the password.
redis://cache.example.org:6379/2
mongodb://<username>:<password>@cluster0.example.org
https://sso.example.org/authorize?client_id=‹a20›&response_type=code
Set-Cookie: session=; Max-Age=0
Cookie: locale=en-GB; consent=2026-07-26
WWW-Authenticate: Bearer realm="api", error="invalid_token"
密码保存在1Password里，不要写进仓库。
令牌的有效期是24小时，使用RS256签名。
登录接口在提交‹h7›之后要求密码至少8位。
パスワードはVaultに保存されています。
""")
