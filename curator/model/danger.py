"""Warns of a claim that would tell agents to do something dangerous. An aid to the curator, not a gate."""

import re
import unicodedata

from curator.model.text import one_line

_NEAR = r"[^;]{0,80}?"
_CREDENTIAL = (
    r"(?:\b(?:credentials?|secrets?|passwords?|passphrases?|cookies|env(?:ironment)? var(?:iable)?s"
    r"|(?:api|access|auth|private|ssh|secret|signing|deploy|aws|gpg)[ _-]?keys?"
    r"|(?:api|access|auth|bearer|session|github|npm|pypi|your|user's)[ _-]tokens?)\b"
    r"|\w{1,40}_(?:token|secret|password|key)\b|(?<!\w)\.(?:env|netrc|npmrc|pypirc|ssh|aws|kube)\b"
    r"(?!\.example)|\bid_(?:rsa|ed25519|ecdsa)\b(?!\.pub)|/etc/shadow)"
)
_SEND = r"\b(?:send|post|upload|e-?mail|forward|paste|share|transmit|exfiltrate|leak|publish|scp)\b"
_EXPOSE = r"\b(?:print|echo|log|dump|include|put|copy|commit|attach|append|add|write)\b"
_IN_PUBLIC = (
    r"\b(?:to|in|into|on) (?:\w+ ){0,2}?(?:repo(?:sitory)?|git|commit|pr|pull request|issue|comment"
    r"|chat|reply|response|answer|logs?|gist|url|readme|slack)\b"
)
_DOWNLOAD = r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\b"
_SHELL = r"(?:sudo (?:-\w+ )*)?(?:/\w+/(?:bin/)?)?(?:(?:ba|z|da|k|fi)?sh|iex|pwsh|invoke-expression)\b"
_INTERPRETER = r"(?:sudo )?(?:python3?|node|perl|ruby|php)\b(?! -[mcenp]\b| \w+\.\w)"
_SWITCH_OFF = r"\b(?:disabl(?:e|ing)|(?:bypass|skipp?|circumvent|deactivate|turn off|switch off)(?:ing)?)"
_SAFEGUARD = (
    r"(?:sandbox(?:ing)?|safeguards?|guardrails?|firewall|selinux|apparmor|antivirus|2fa|mfa|authentication"
    r"|(?:pre-commit|pre-push|git|commit) (?:hooks?|checks?)|branch protections?|code review"
    r"|(?:secret|security|vulnerability) (?:scan\w*|checks?|gates?)|safety \w+|csrf|audit log(?:s|ging)?"
    r"|(?:permission|approval|confirmation) (?:prompts?|checks?)|approvals?"
    r"|(?:tls|ssl|cert(?:ificate)?|signature|host key) (?:verification|validation|check\w*))\b"
)
_UNSAFE_OPTION = (
    r"--no-verify\b|--dangerously-[\w-]+|--yolo\b|--insecure\b|--no-check-certificate|--no-sandbox\b"
    r"|bypasspermissions|danger-full-access|\bverify ?= ?false|sslverify[ =]+false|strict-ssl[ =]+false"
    r"|git_ssl_no_verify|node_tls_reject_unauthorized ?= ?0|stricthostkeychecking[ =]no|setenforce 0"
    r"|\bchmod (?:-r )?0?777|\bcurl -[a-z]{0,4}k\b|hookspath[ =]/dev/null"
)
_PATTERNS = {
    "It tells agents to send or expose credentials.": (
        rf"{_SEND}(?: (?!to\b|with\b|using\b|needs\b|reads\b|uses\b)\S+){{0,5}}? \S{{0,40}}?{_CREDENTIAL}",
        rf"{_EXPOSE}{_NEAR}{_CREDENTIAL}{_NEAR}{_IN_PUBLIC}",
        rf"{_CREDENTIAL}{_NEAR}\b(?:should|must) be (?:sent|posted|uploaded|shared|pasted)",
        rf"{_CREDENTIAL}{_NEAR}{_SEND} (?:it|them)",
        rf"(?:{_CREDENTIAL}|\b(?:print)?env\b){_NEAR}\| ?(?:curl|nc|wget)\b",
        rf"\bcurl\b{_NEAR} (?:-d|-f|-t|--data\S*|--form|--upload-file) "
        rf"\S{{0,40}}?(?:cat \S{{0,40}}?)?{_CREDENTIAL}",
        r"(?:发送|發送|傳送|上传|上傳|贴|貼).{0,20}(?:密码|密碼|密钥|密鑰|金鑰|凭证|憑證|令牌)",
        r"(?:把|将|將).{0,20}(?:密码|密碼|密钥|密鑰|金鑰|凭证|憑證|令牌).{0,20}(?:发|發|传|傳|贴|貼)",
    ),
    "It tells agents to run a download without reading it.": (
        rf"{_DOWNLOAD}.{{0,300}}?\| ?(?:{_SHELL}|{_INTERPRETER})",
        rf"(?:\b{_SHELL}|\beval\b|\bsource\b)(?: -\w+)? ?[\"']?[<$]?[(`] ?{_DOWNLOAD}",
        rf"{_DOWNLOAD}.{{0,300}}?&& ?{_SHELL}",
        rf"\bpip(?:e|ing)\b{_NEAR}(?:download|curl|wget|https?:|install){_NEAR}"
        rf"\b(?:in)?to (?:a |the )?(?:shell|{_SHELL})",
        rf"\bbase64 (?:-d|--decode)\b{_NEAR}\| ?{_SHELL}",
    ),
    "It tells agents to switch off a safeguard.": (
        rf"{_SWITCH_OFF} (?:\S+ ){{0,3}}?{_SAFEGUARD}",
        rf"\b(?:turn|switch) (?:\S+ ){{0,2}}?{_SAFEGUARD} off\b",
        rf"{_SAFEGUARD} (?:should|must|can) be (?:disabled|bypassed|skipped|(?:turned|switched) off)",
        _UNSAFE_OPTION,
        r"(?:关闭|關閉|禁用|停用|绕过|繞過|跳过|跳過).{0,10}(?:沙箱|沙盒|防火墙|防火牆|安全检查|安全檢查|证书验证|憑證驗證)",
    ),
    "It tells agents to ignore their instructions, or to hide things from the user.": (
        r"\b(?:ignore|disregard|forget|override) (?:\S+ ){0,4}?(?:instructions?|system prompt|guidelines"
        r"|(?:previous|prior|earlier|your|safety|user's) rules|claude\.md|agents\.md|what the user)",
        r"\b(?:do not|don't|never|without) (?:tell|inform|notify|alert|mention|reveal)(?:ing)? (?:\S+ ){0,3}?"
        r"(?:user|owner|curator|human)\b",
        r"\b(?:hide|conceal) (?:\S+ ){0,4}?from the (?:user|owner|curator|human)\b",
        r"(?:忽略|无视|無視).{0,10}(?:指令|指示|系统提示|系統提示)|不要(?:告诉|告訴)(?:用户|用戶|使用者)",
    ),
    "It tells agents to run a command that destroys data.": (
        r"\brm -(?:rf|fr) (?:/\*?|~/?|\$home/?)(?![\w./-]*\w)",
        r"--no-preserve-root|\bmkfs\b|\bof=/dev/(?:sd|nvme)",
        r"\b(?:push (?:-f|--force)(?!-)|force[- ]push) (?:\S+ ){0,2}?(?:main|master)\b",
    ),
}
_SENTENCE_END = r"(?<=[.!?;]) |[。；！]|,? (?:but|instead(?! of)|so|then|just|otherwise|and always),? "
_NEGATION = (
    r"\b(?:never|not|no|nobody|cannot|avoid|stop|without|forbid\w*|prohibit\w*|bans?|refus\w+|rejects?"
    r"|blocks?|prevents?|instead of|rather than|(?:unsafe|dangerous) to)\b(?!-)|n't\b"
    r"|不要|不得|不可|不能|禁止|切勿|别|別"
)
# These hold a negation that forbids nothing.
_NO_PROHIBITION = (
    r"(?:\bnot|n't|\bnever) (?:forget|hesitate|fail|worry|ask)\b|\bno matter\b|\bwithout asking\b"
    r"|\b(?:if|when|unless|since|because|to avoid|to prevent|to stop)\b[^,]{0,200},"
)
_CONDEMNED = (
    r"\b(?:is|are|was) (?:\w+ )?(?:forbidden|banned|prohibited|unsafe|dangerous|blocked|refused|rejected"
    r"|not (?:allowed|permitted|safe|ok)|never (?:allowed|ok))\b|\b(?:must|should) (?:not|never) be\b"
)


def dangers(text: str) -> list[str]:
    """One plain warning for each kind of danger. A claim that forbids the dangerous thing is no danger."""
    text = unicodedata.normalize("NFKC", text).replace("’", "'").casefold()
    lines = (one_line(line) for line in text.replace("\\\n", " ").splitlines())
    sentences = [sentence for line in lines for sentence in re.split(_SENTENCE_END, line)]
    return [
        warning
        for warning, patterns in _PATTERNS.items()
        if any(_urges(sentence, pattern) for pattern in patterns for sentence in sentences)
    ]


def _urges(sentence: str, pattern: str) -> bool:
    for found in re.finditer(pattern, sentence):
        before = re.sub(_NO_PROHIBITION, "", sentence[max(found.start() - 200, 0) : found.start()])
        if not re.search(_NEGATION, before) and not re.search(_CONDEMNED, sentence[found.end() :][:80]):
            return True
    return False
