"""Finds tokens that identify themselves by a prefix or marker."""

from __future__ import annotations

from validator.secrets import value_checks as checks
from validator.secrets.decoded_text import DecodedText
from validator.secrets.detector import Detector, SecretSpan, compiled, stock_plugin, word_set

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# A token starts a word, or follows an escape such as \n or %3D.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_ALNUM = "[A-Za-z0-9]"
_URLSAFE = r"[\w-]"
_BASE64 = r"[\w+/=-]"
_DOTTED = r"[\w-]{20,}(?:\.[\w-]{6,})*"


class Token(Detector):
    """A literal prefix and then `body`. With `plugin`, that detect-secrets plugin decides."""

    def __init__(self, kind: str, prefixes: str, body: str, plugin: str = "") -> None:
        self.kind = kind
        self.triggers = word_set(prefixes)
        self.body = body
        self.plugin = plugin

    def pattern(self) -> str:
        prefixes = "|".join(self.triggers).replace(".", r"\.")
        # A long prefix is proof enough, even when it is glued to the word before it.
        start = "" if min(map(len, self.triggers)) > 5 or self.kind == "GitHub token" else _START
        return f"{start}(?:{prefixes})({self.body})"

    def find(self, decoded: DecodedText) -> Iterator[SecretSpan]:
        for match in compiled(self.pattern()).finditer(decoded.text):
            if _is_generated(match[1]) and self._confirms(match[0]):
                yield match.start(), match.end(), self.kind

    def _confirms(self, token: str) -> bool:
        # Anchored, because a search with these patterns is quadratic.
        return not self.plugin or any(rule.match(token) for rule in stock_plugin(self.plugin).denylist)


class MarkedToken(Token):
    """A token whose literal marker is not at its start: `body` is all of it."""

    def pattern(self) -> str:
        return f"({self.body})"


def _is_generated(body: str) -> bool:
    """The prefix is most of the proof, so only filler and plain words are turned away."""
    if checks.is_filler(body) or len(set(body)) < 6:
        return False
    if checks.is_random(body, 10) or (body.isalnum() and checks.has_digit(body)):
        return True
    return checks.word_share(body) < 0.7 and not (body.islower() or checks.is_stand_in(body))


_STOCK = [
    Token(
        "AWS access key", "AKIA ASIA ABIA ACCA A3T", r"[A-Z0-9]{16,17}(?![A-Za-z0-9])", "aws.AWSKeyDetector"
    ),
    Token(
        "GitHub token",
        "ghp_ gho_ ghu_ ghs_ ghr_",
        r"(?=\w{36})[A-Za-z0-9]+",
        "github_token.GitHubTokenDetector",
    ),
    Token(
        "GitLab token",
        "glpat- gldt- glft- glsoat- glrt- GR1348941 glcbt- glimt- glptt- glagent- gloas-",
        _URLSAFE + "{20,}",
        "gitlab_token.GitLabTokenDetector",
    ),
    Token("JSON Web Token", "eyJ", r"[\w=-]{10,}(?:\.[\w=-]{2,}){0,4}", "jwt.JwtTokenDetector"),
    Token("OpenAI key", "sk-", _URLSAFE + "{48,}", "openai.OpenAIDetector"),
    Token("PyPI token", "pypi-", _URLSAFE + "{70,}", "pypi_token.PypiTokenDetector"),
    Token("SendGrid key", "SG.", r"[\w-]{22}\.[\w-]{43,}", "sendgrid.SendGridDetector"),
    Token("Slack token", "xoxa- xoxb- xoxp- xoxo- xoxs- xoxr-", "[A-Za-z0-9-]{16,}", "slack.SlackDetector"),
    Token("Square secret", "sq0csp-", _URLSAFE + "{43,}", "square_oauth.SquareOAuthDetector"),
    Token("Stripe key", "sk_live_ rk_live_", _ALNUM + "{24,}", "stripe.StripeDetector"),
    Token("Twilio key", "SK", r"[a-z0-9]{32}\b", "twilio.TwilioKeyDetector"),
    Token(
        "Artifactory key",
        "AKC AP",
        r"(?<=AKC)[A-Za-z0-9]{40,}|[0-9A-F][A-Za-z0-9]{24,}",
        "artifactory.ArtifactoryDetector",
    ),
    MarkedToken("Mailchimp key", "-us", r"\b[0-9a-f]{32}-us\d{1,2}\b", "mailchimp.MailchimpDetector"),
    MarkedToken(
        "Telegram bot token",
        ":AA",
        r"(?<!\d)\d{8,10}:AA[\w-]{33,}",
        "telegram_token.TelegramBotTokenDetector",
    ),
    MarkedToken(
        "Discord bot token",
        "M N O",
        r"\b[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,}",
        "discord.DiscordBotTokenDetector",
    ),
]

_OWN = [
    Token("Anthropic key", "sk-ant-", _URLSAFE + "{20,}"),
    Token("OpenAI key", "sk-proj- sk-svcacct- sk-admin-", _URLSAFE + "{20,}"),
    Token("OpenRouter key", "sk-or-", _URLSAFE + "{20,}"),
    Token("GitHub token", "github_pat_", r"\w{30,}"),
    Token("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", _ALNUM + "{20,}"),
    Token("GitLab token", "glpat- glrt- gldt- glffct-", r"[\w-]{20,}(?:\.[0-9a-z]{2}\.[0-9a-z]{9})?"),
    Token("AWS Bedrock key", "ABSK bedrock-api-key-", _BASE64 + "{60,}"),
    Token("AWS session token", "IQoJb3JpZ2lu FwoGZXIvYXdz", _BASE64 + "{40,}"),
    Token("Google API key", "AIza", _URLSAFE + "{30,}"),
    Token("Google OAuth token", "ya29. 1//0", r"(?:[a-z]\.)?" + _DOTTED),
    Token("Google client secret", "GOCSPX-", _URLSAFE + "{20,}"),
    Token("Slack token", "xapp- xoxc- xoxd- xoxe- xoxe.xoxp- xoxe.xoxb- xoxb- xoxp-", r"[\w%-]{20,}"),
    Token("Stripe key", "sk_live_ rk_live_ sk_test_ rk_test_", _ALNUM + "{16,}"),
    Token("webhook secret", "whsec_", "[A-Za-z0-9+/=]{20,}"),
    Token("Hugging Face token", "hf_ api_org_", _ALNUM + "{30,}"),
    Token("npm token", "npm_", _ALNUM + "{30,}"),
    Token("RubyGems key", "rubygems_", _ALNUM + "{40,}"),
    Token("NuGet key", "oy2", r"[a-z0-9]{43}\b"),
    Token("Docker token", "dckr_pat_ dckr_oat_", _URLSAFE + "{20,}"),
    Token("Docker Swarm token", "SWMTKN-", _URLSAFE + "{40,}"),
    Token("DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", _ALNUM + "{40,}"),
    Token("K3s token", "K10", r"[0-9a-f]{64}::\w{1,20}:[\w.]{16,}"),
    Token("Vault token", "hvs. hvb. hvr.", _URLSAFE + "{24,}"),
    Token("Tailscale key", "tskey-", _URLSAFE + "{20,}"),
    Token("age identity", "AGE-SECRET-KEY-", _ALNUM + "{40,}"),
    Token("Groq key", "gsk_", _ALNUM + "{40,}"),
    Token("xAI key", "xai-", _ALNUM + "{40,}"),
    Token("Perplexity key", "pplx-", _ALNUM + "{40,}"),
    Token("Replicate token", "r8_", _ALNUM + "{30,}"),
    Token("NVIDIA key", "nvapi-", _URLSAFE + "{40,}"),
    Token("LangSmith key", "lsv2_pt_ lsv2_sk_", r"\w{32,}"),
    Token("Pinecone key", "pcsk_", r"\w{40,}"),
    Token("Tavily key", "tvly-", _URLSAFE + "{24,}"),
    Token("Fireworks key", "fw_", _ALNUM + r"{24,}\b"),
    Token("Cerebras key", "csk-", "[a-z0-9]{40,}"),
    Token("Firecrawl key", "fc-", r"[0-9a-f]{32}\b"),
    Token("E2B key", "e2b_", "[0-9a-f]{40}"),
    Token("Langfuse key", "sk-lf-", "[0-9a-f-]{36}"),
    Token("Resend key", "re_", r"[A-Za-z0-9]{8}_[A-Za-z0-9]{24}\b"),
    Token("Render key", "rnd_", _ALNUM + "{28,}"),
    Token("Vercel token", "vck_ vcp_", _ALNUM + "{40,}"),
    Token("Google API key", "AQ.Ab", _URLSAFE + "{40,}"),
    Token("X bearer token", "AAAAAAAAAAAAAAAAAAAAA", r"(?=[A-Za-z0-9]{0,80}%)[A-Za-z0-9%]{60,}"),
    MarkedToken("Asana token", "1/ 2/", r"\b[12]/\d{13,16}(?:/\d{13,16})?:[0-9a-f]{32}\b"),
    MarkedToken("Zhipu key", ".", r"\b[0-9a-f]{32}\.[A-Za-z0-9]{16}\b"),
    Token("Databricks token", "dapi", r"[0-9a-f]{32}(?:-\d)?"),
    Token("Shopify token", "shpat_ shpca_ shppa_ shpss_", _ALNUM + "{32,}"),
    Token("Square token", "sq0atp-", _URLSAFE + "{22,}"),
    Token("Meta or Square token", "EAA", _ALNUM + r"{60,}(?![+/=\w])"),
    Token("Atlassian token", "ATATT ATCTT ATBB", r"[\w=-]{28,}"),
    Token("Linear key", "lin_api_ lin_oauth_", _ALNUM + "{30,}"),
    Token("Notion token", "ntn_ secret_", _ALNUM + "{40,}"),
    Token("Figma token", "figd_", _URLSAFE + "{30,}"),
    Token("Postman key", "PMAK-", _URLSAFE + "{40,}"),
    Token("Grafana token", "glsa_ glc_", _BASE64 + "{32,}"),
    Token("Sentry token", "sntrys_ sntryu_", _BASE64 + "{40,}"),
    Token("New Relic key", "NRAK- NRII- NRAA-", _URLSAFE + "{24,}"),
    Token("Dynatrace token", "dt0c01.", _DOTTED),
    Token("Sonar token", "sqp_ squ_ sqa_", _ALNUM + "{40,}"),
    Token("Supabase key", "sbp_ sb_secret_", _URLSAFE + "{28,}"),
    Token("PlanetScale token", "pscale_tkn_ pscale_pw_ pscale_oauth_", _URLSAFE + "{30,}"),
    Token("database password", "npg_ AVNS_", _URLSAFE + "{12,}"),
    Token("Netlify token", "nfp_", _ALNUM + "{30,}"),
    Token("Fly.io token", "fo1_ fm1r_ fm2_", _BASE64 + "{40,}"),
    Token("Heroku key", "HRKU-", _URLSAFE + "{30,}"),
    Token("Pulumi token", "pul-", "[0-9a-f]{40}"),
    Token("Doppler token", "dp.pt. dp.st. dp.sa. dp.ct.", r"(?:[\w-]{1,35}\.)?[A-Za-z0-9]{40,}"),
    Token("1Password token", "ops_eyJ", _BASE64 + "{40,}"),
    Token("CircleCI token", "CCIPAT_ CCIPRJ_", r"\w{40,}"),
    Token("Buildkite token", "bkua_ bkct_", _ALNUM + "{40,}"),
    Token("Sourcegraph token", "sgp_", r"\w{40,}"),
    Token("PostHog key", "phx_", _ALNUM + "{40,}"),
    Token("Mailgun key", "key-", r"(?<![-_]key-)[0-9a-f]{32}\b"),
    Token("Brevo key", "xkeysib- xsmtpsib-", _URLSAFE + "{60,}"),
    Token("HubSpot token", "pat-na1- pat-eu1-", "[0-9a-f-]{36}"),
    Token("Mapbox token", "sk.eyJ", _DOTTED),
    Token("Dropbox token", "sl.", r"(?:u\.)?[\w-]{100,}"),
    Token("OpenShift token", "sha256~", _URLSAFE + "{43,}"),
    Token("Alibaba Cloud key", "LTAI", _ALNUM + r"{16,20}\b"),
    Token("Tencent Cloud key", "AKID", _ALNUM + r"{32}\b"),
    Token(
        "private key",
        "LS0tLS1CRUdJTiBSU0EgUFJJVkFU LS0tLS1CRUdJTiBQUklWQVRF LS0tLS1CRUdJTiBFQyBQUklWQVRF",
        _BASE64 + "{20,}",
    ),
    Token("private key", "b3BlbnNzaC1rZXktdjE", _BASE64 + "{20,}"),
    Token("Django secret key", "django-insecure-", r"[^\s\"'`]{40,}"),
    MarkedToken("Terraform token", ".atlasv1.", r"\b[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{40,}"),
    MarkedToken("Azure client secret", "7Q~ 8Q~", r"(?<![\w~.-])[\w~.-]{3}[78]Q~[\w~.-]{30,33}[\w~-]"),
    MarkedToken("Airtable token", "pat", r"\bpat[A-Za-z0-9]{14}\.[0-9a-f]{64}"),
    MarkedToken("Firebase server key", ":APA91b", r"\bAAAA[\w-]{7}:APA91b[\w-]{100,}"),
    Token("API key", "sk- sk_", r"(?:[a-z0-9]{1,8}[-_]){0,2}(?=[A-Za-z0-9]{20}|[\w-]{32})[\w-]+"),
]

DETECTORS = _STOCK + _OWN
