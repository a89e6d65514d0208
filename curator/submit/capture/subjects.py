"""What a sentence is about. "Never force-push" is a way of working; "never show the banner" is a feature."""

import re
from enum import Enum, auto

TOOLS = (
    "(?:p?npm|npx|yarn|bun|deno|node|pip[x3]?|uv|poetry|conda|ruff|black|flake8|mypy|pytest|unittest|jest"
    "|vitest|mocha|playwright|cypress|tabs|spaces|rg|ripgrep|grep|sed|podman|docker|biome|eslint|prettier"
    "|rebase|merge|maven|gradle|cargo|clippy|gofmt|typescript|javascript|python|bash|zsh|fish|powershell"
    "|terraform|kubectl|helm|lodash|jquery|axios|tailwind|vim|sudo|ssh|git|github|gitlab|jenkins|jira|makefile"
    "|toml|yaml|markdown|sql|orm|utc|ci|rm)"
)
_WORK = (
    # Version control and delivery.
    r"commit|push|branch|squash|amend|stash|diff|pr|pull request|changelog|release|deploy|staging|prod"
    r"|production|main|master|repo|repositor(?:y|ie)|codebase|project|ticket|review|co-author|version|licen[cs]e"
    # Checking and building.
    r"|test|experiment|notebook|mock|fixture|lint|linter|formatter|format|reformat|type-?check|build|coverage|dependenc(?:y|ie)"
    r"|librar(?:y|ie)|package|lockfile|install|virtualenv|venv|migration|schema|database|db|script|command"
    r"|shell|terminal|container|server|config|configuration|env|secret|credential|log|logging|timestamp"
    r"|file|folder|director(?:y|ie)|path|vendor|generated|backup"
    # Style.
    r"|code|comment|docstring|doc|documentation|readme|todo|import|export|type|typing|annotation|hint|name"
    r"|naming|variable|function|method|class|dataclass|component|exception|except|catch|throw|indent"
    r"|indentation|semicolon|quote|\w*_case|\w+case|ternar(?:y|ie)|async|await|style|convention|refactor"
    r"|hard-?code|print|console"
    # Talking with the user.
    r"|me|ask|answer|repl(?:y|ie)|respond|explain|explanation|summar(?:y|ie|i[sz]e)|emoji|apologi[sz]e|plan"
    r"|guess|assume|concise|brief|verbose|preamble|bullet|spelling|english|chinese|approval|permission"
)
_WORK_IN_CHINESE = (
    r"提交|推送|分支|合[併并]|部署|[發发][布佈版]|上[線线]|[倉仓][庫库]|專案|项目|版本|[測测][試试]|依[賴赖]|套件|安[裝装]"
    r"|[資资]料[庫库]|[數数][據据][庫库]|[遷迁]移|[腳脚]本|指令|命令|配置|[設设]定|[環环]境|[金密][鑰钥]|日[誌志]|[備备]份|重[啟启]"
    r"|[檔档]|文件|目[錄录]|路[徑径]|程式|代[碼码]|[註注][解釋释]|命名|[變变][數数量]|函[式數数]|型[別别]|[類类]型|[縮缩][排進进]"
    r"|格式|[風风]格|[寫写]法|重[構构]|回[覆复答]|解[釋释]|[總总][結结]|[結结][論论]|表情|道歉|[中英]文|[問问]我|我看|叫我"
)
_PRODUCT = (
    r"\b(?:users?|customers?|visitors?|buttons?|banners?|modals?|dialogs?|forms?|pages?|screens?|carts?|orders"
    r"|invoices?|prices?|pricing|rows?|records|fields?|webhooks?|retry|retries|[245]0\d)\b"
    r"|\b(?:return|output file|fall back|(?:if|when) (?:\w+ ){1,2}fails)\b"
    r"|用[戶户]|使用者|客[戶户]|按[鈕钮]|[頁页]面|[彈弹]窗|表[單单]|[訂订][單单]|金[額额]|[價价]格|[欄栏]位|字段|重[試试]|[會会][員员]"
)


class Lasting(Enum):
    """What a sentence's form alone tells."""

    NO = auto()
    IF_ABOUT_WORK = auto()
    YES = auto()


def is_about_work(sentence: str) -> bool:
    """It is given in lower case. A command in backticks counts."""
    words = rf"(?<![a-z])(?:{_WORK}|{TOOLS})(?:e?s|[a-z]?ing|[a-z]?ed)?(?![a-z])"
    return bool(re.search(rf"{words}|{_WORK_IN_CHINESE}|`[\w-]+ [^`]+`", sentence))


def is_about_the_product(sentence: str) -> bool:
    return bool(re.search(_PRODUCT, sentence))
