"""Chooses a kind and a topic for a memory whose source names none."""

import re

from curator.submit.importers.documents import Memory
from curator.submit.importers.phrasing import is_order, telling

_KINDS_BY_HEADING = {
    "pitfall": r"gotcha|pitfall|lesson|failure|mistake|caveat|known (?:issue|bug|problem)"
    r"|troubleshoot|debugging|\btraps?\b|quirk|warning|坑|教训|教訓|落とし穴",
    "decision": r"decision|\badrs?\b|决定|決定|决策|決策",
    "preference": r"preference|feedback|style|convention|\brules?\b|principle|etiquette"
    r"|偏好|规范|規範|规则|規則|ルール",
}
_PITFALL = re.compile(r"(?i)^\W*(?:gotcha|pitfall|warning|beware|careful|watch out|symptom)\b|\bsilently\b")
_DECISION = re.compile(r"(?i)^\W*decision\b|\b(?:decided|chose|agreed|settled on|opted)\b")
_TOPICS = {
    "testing": r"test(?:s|ing)?|pytest|jest|vitest|playwright|fixtures?|mocks?|coverage|测试|測試|テスト",
    "git": r"git|commits?|branch(?:es)?|rebase|merges?|pull requests?|prs?|push|worktrees?"
    r"|提交|分支|コミット",
    "deployment": r"deploy(?:s|ing|ments?)?|releas(?:es?|ing)|staging|kubernetes|helm|terraform"
    r"|部署|デプロイ",
    "ci": r"ci|github actions|jenkins",
    "dependencies": r"dependenc(?:y|ies)|p?npm|yarn|pip|uv|poetry|lockfile|依赖|依賴",
    "database": r"databases?|db|migrations?|postgres(?:ql)?|mysql|sqlite|sql|redis|数据库|資料庫",
    "build": r"build(?:s|ing)?|makefile|webpack|vite|cmake|gradle|构建|ビルド",
    "style": r"(?:cod(?:e|ing) )?style|lint(?:er|ing)?|ruff|eslint|prettier|formatting|naming|indentation",
    "security": r"security|secrets?|credentials?|auth(?:entication)?|oauth|permissions?|安全",
    "docs": r"docs|documentation|readme|docstrings?|changelog|文档|文檔",
    "api": r"apis?|endpoints?|graphql|webhooks?|接口",
    "frontend": r"frontend|ui|css|react|vue|tailwind|前端",
    "performance": r"performance|latency|profiling|性能",
    "environment": r"environment|setup|docker|venv|shell|macos|windows|linux|环境|環境",
    "communication": r"communication|repl(?:y|ies)|answers?|responses?|tone|emojis?|summaries|回复|回覆|沟通",
}
# Word edges are ASCII ones and bind only Latin words, since Chinese and Japanese have no spaces.
_TOPIC = re.compile(
    r"(?:\b|(?![a-z]))(?:{})(?:\b|(?<![a-z]))".format("|".join(f"(?P<{t}>{w})" for t, w in _TOPICS.items())),
    re.ASCII | re.IGNORECASE,
)


def kind_of(memory: Memory) -> str:
    for heading in reversed(memory.context):
        for kind, cue in _KINDS_BY_HEADING.items():
            if re.search(cue, heading, re.IGNORECASE):
                return kind
    if _PITFALL.search(memory.statement):
        return "pitfall"
    if _DECISION.search(memory.statement):
        return "decision"
    is_told = is_order(memory.statement) or (memory.context and is_order(memory.context[-1] + " "))
    return "preference" if is_told or memory.fields.get("scope") == "user" else "fact"


def topic_of(memory: Memory, hint: str = "") -> str:
    """A short heading, else the common subject that the words mention most."""
    headings = telling(memory.context)
    for heading in headings:
        words = re.findall(r"\w+", heading.casefold())
        if 0 < len(words) <= 2 and len(heading) <= 30 and not is_order(heading + " "):
            return _subjects(heading)[0] if _TOPIC.fullmatch(heading) else "-".join(words)
    subjects = _subjects(" ".join([memory.statement[:500], hint, *headings]))
    return max(subjects, key=subjects.count, default="general")


def _subjects(text: str) -> list[str]:
    return [str(found.lastgroup) for found in _TOPIC.finditer(text)]


def label(memories: list[Memory], folder: str, scope: str = "project") -> list[Memory]:
    """Fills in what the reader has not set."""
    for memory in memories:
        memory.folder = memory.folder or folder
        memory.fields.setdefault("scope", scope)
        memory.fields["kind"] = memory.fields.get("kind") or kind_of(memory)
        memory.fields["topic"] = memory.fields.get("topic") or topic_of(memory)
    return memories
