"""Finds tokens that identify themselves by a prefix or marker, with detect-secrets' plugins and ours."""

import re
from collections.abc import Iterator

from validator.secrets import value_checks as checks
from validator.secrets.decoded_text import DecodedText
from validator.secrets.detector import Detector, SecretSpan, compiled, stock_plugin, word_set

# A token starts a word, or follows an escape such as \n or %3D.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_ALNUM = "[A-Za-z0-9]"
_URLSAFE = r"[\w-]"
_BASE64 = r"[\w+/=-]"
_DOTTED = r"[\w-]{20,}(?:\.[\w-]{6,})*"
_GITHUB = "ghp_ gho_ ghu_ ghs_ ghr_"
_GITLAB_ROUTE = r"(?:\.[0-9a-z]{2}\.[0-9a-z]{9})"
# The plugin's match ends after the second dot, which may be a sentence's. An encrypted token has five parts.
_LATER_JWT_PARTS = r"(?<=[\w=-]{2})(?![\w=-])(?:\.[\w=-]{2,}){0,2}"


class Token(Detector):
    """Finds one of `prefixes` and then `body`."""

    def __init__(self, kind: str, prefixes: str, body: str) -> None:
        self.kind = kind
        self.triggers = word_set(prefixes)
        self.body = body

    def prefix(self) -> str:
        """The pattern for all that stands before the body."""
        prefixes = "|".join(sorted(self.triggers)).replace(".", r"\.")
        # A long prefix is proof enough, even when it is glued to the word before it.
        start = "" if min(map(len, self.triggers)) > 5 or self.kind == "GitHub token" else _START
        return f"{start}(?:{prefixes})"

    def find(self, decoded: DecodedText) -> Iterator[SecretSpan]:
        for match in compiled(f"{self.prefix()}({self.body})").finditer(decoded.text):
            if _is_generated(match[1]):
                yield *match.span(), self.kind


class MarkedToken(Token):
    """Finds a token whose literal marker is not at its start: `body` is all of it."""

    def prefix(self) -> str:
        return ""


class PluginToken(Token):
    """Finds the tokens that one of detect-secrets' plugins matches at one of `prefixes`.

    The plugin says what shape a token has. Its match often stops short, so it is widened over the
    vendor's `alphabet`, or by the pattern `end`.
    """

    def __init__(self, kind: str, plugin: str, prefixes: str, alphabet: str, end: str = "") -> None:
        super().__init__(kind, prefixes, alphabet + "{16,}")
        self.plugin = plugin
        self.end = end or alphabet + "*"

    def find(self, decoded: DecodedText) -> Iterator[SecretSpan]:
        if not any(super().find(decoded)):
            return  # A word such as pypi-publish-workflow is not worth loading a plugin for.
        hint = self.prefix() + self.body
        for rule in stock_plugin(self.plugin).denylist:
            shape = f"(?i:{rule.pattern})" if rule.flags & re.IGNORECASE else f"(?:{rule.pattern})"
            # A word that fails is passed over whole: some shapes take quadratic time to search for.
            for match in compiled(f"(?={hint})(?P<token>{shape}{self.end})|{hint}").finditer(decoded.text):
                if match["token"] and _is_generated(compiled("^" + self.prefix()).sub("", match["token"])):
                    yield *match.span(), self.kind


class MarkedPluginToken(MarkedToken, PluginToken):
    """Finds a plugin's tokens that have no telling prefix. It is tried wherever `hint` matches."""

    def __init__(self, kind: str, plugin: str, markers: str, hint: str, end: str = r"[\w-]*") -> None:
        super().__init__(kind, plugin, markers, "", end)
        self.body = hint


def _is_generated(body: str) -> bool:
    """Whether a token's body is more than filler or plain words. Its prefix is most of the proof."""
    if checks.is_filler(body) or len(set(body)) < 6:
        return False
    if checks.is_random(body, 10) or (body.isalnum() and checks.has_digit(body)):
        return True
    return checks.word_share(body) < 0.7 and not (body.islower() or checks.is_stand_in(body))


_PLUGINS = [
    PluginToken(
        "AWS access key",
        "aws.AWSKeyDetector",
        "AKIA ASIA ABIA ACCA A3T",
        "[A-Z0-9]",
        f"[A-Z0-9]?(?!{_ALNUM})",
    ),
    PluginToken("GitHub token", "github_token.GitHubTokenDetector", _GITHUB, _ALNUM),
    PluginToken(
        "GitLab token",
        "gitlab_token.GitLabTokenDetector",
        "glpat- gldt- glft- glsoat- glrt- GR1348941 glcbt- glimt- glptt- glagent- gloas-",
        _URLSAFE,
    ),
    PluginToken("JSON Web Token", "jwt.JwtTokenDetector", "eyJ", r"[\w=-]", _LATER_JWT_PARTS),
    PluginToken("PyPI token", "pypi_token.PypiTokenDetector", "pypi-", _URLSAFE),
    PluginToken("SendGrid key", "sendgrid.SendGridDetector", "SG.", _URLSAFE),
    PluginToken("Slack token", "slack.SlackDetector", "xoxb- xoxp-", r"[\w%-]"),
    PluginToken("Slack token", "slack.SlackDetector", "xoxa- xoxo- xoxs- xoxr-", "[A-Za-z0-9-]"),
    PluginToken("Square secret", "square_oauth.SquareOAuthDetector", "sq0csp-", _URLSAFE),
    PluginToken("Stripe key", "stripe.StripeDetector", "sk_live_ rk_live_", _ALNUM),
    PluginToken("Twilio key", "twilio.TwilioKeyDetector", "SK", "[a-z0-9]", r"\b"),
    MarkedPluginToken("OpenAI key", "openai.OpenAIDetector", "T3BlbkFJ", _START + r"sk-[\w-]{48,}"),
    MarkedPluginToken("Mailchimp key", "mailchimp.MailchimpDetector", "-us", r"\b[0-9a-f]{32}-us\d", r"\b"),
    MarkedPluginToken(
        "Telegram bot token", "telegram_token.TelegramBotTokenDetector", ":AA", r"(?<!\d)\d+:AA[\w-]{16,}"
    ),
    MarkedPluginToken(
        "Discord bot token", "discord.DiscordBotTokenDetector", "M N O", r"\b[MNO][\w-]{23,25}\.[\w-]{6}\."
    ),
]

_MISSED_BY_PLUGINS = [
    # Tokens that a log has cut short.
    Token("GitHub token", _GITHUB, _ALNUM + f"{{20,35}}(?!{_ALNUM})"),
    Token("Stripe key", "sk_live_ rk_live_", _ALNUM + f"{{16,23}}(?!{_ALNUM})"),
    # The plugin wants a number after the prefix.
    Token("Slack token", "xoxb- xoxp-", r"(?!\d+-[A-Za-z0-9])[\w%-]{20,}"),
    # The plugin stops at 50 characters, and knows no routing suffix.
    Token("GitLab token", "glpat- glrt- gldt-", rf"[\w-]{{20,}}{_GITLAB_ROUTE}|[\w-]{{51,}}"),
    # The plugin allows no hyphen or underscore near the key's middle.
    Token("OpenAI key", "sk-proj- sk-svcacct- sk-admin-", _URLSAFE + "{20,}"),
    # The plugin wants a space or a double quote after the key, and takes ten characters for one.
    Token("Artifactory key", "AKC AP", r"(?<=AKC)[A-Za-z0-9]{40,}|(?<=AP)[0-9A-F][A-Za-z0-9]{24,}"),
]

_WITHOUT_PLUGIN = [
    Token("Anthropic key", "sk-ant-", _URLSAFE + "{20,}"),
    Token("OpenRouter key", "sk-or-", _URLSAFE + "{20,}"),
    Token("GitHub token", "github_pat_", r"\w{30,}"),
    Token("GitLab token", "glffct-", rf"[\w-]{{20,}}{_GITLAB_ROUTE}?"),
    Token("AWS Bedrock key", "ABSK bedrock-api-key-", _BASE64 + "{60,}"),
    Token("AWS session token", "IQoJb3JpZ2lu FwoGZXIvYXdz", _BASE64 + "{40,}"),
    Token("Google API key", "AIza", _URLSAFE + "{30,}"),
    Token("Google OAuth token", "ya29. 1//0", r"(?:[a-z]\.)?" + _DOTTED),
    Token("Google client secret", "GOCSPX-", _URLSAFE + "{20,}"),
    Token("Slack token", "xapp- xoxc- xoxd- xoxe- xoxe.xoxp- xoxe.xoxb-", r"[\w%-]{20,}"),
    Token("Stripe key", "sk_test_ rk_test_", _ALNUM + "{16,}"),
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

DETECTORS = [*_PLUGINS, *_MISSED_BY_PLUGINS, *_WITHOUT_PLUGIN]
