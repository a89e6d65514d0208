"""Tells whether an English sentence, in lower case, says how the agent is to work from now on."""

import re
from typing import Literal

_TOOLS = (
    "(?:p?npm|npx|yarn|bun|deno|node|pip[x3]?|uv|poetry|conda|ruff|black|flake8|mypy|pytest|unittest|jest"
    "|vitest|mocha|playwright|cypress|tabs|spaces|rg|ripgrep|grep|sed|podman|docker|biome|eslint|prettier"
    "|rebase|merge|maven|gradle|cargo|clippy|gofmt|typescript|javascript|python|bash|zsh|fish|powershell"
    "|terraform|kubectl|helm|lodash|jquery|axios|tailwind|vim|sudo|ssh|git|github|gitlab|jenkins|jira|makefile"
    "|toml|yaml|markdown|sql|orm|utc|ci|rm)"
)
_WORK_WORDS = (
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
# A command in backticks counts too.
ABOUT_WORK = rf"(?<![a-z])(?:{_WORK_WORDS}|{_TOOLS})(?:e?s|[a-z]?ing|[a-z]?ed)?(?![a-z])|`[\w-]+ [^`]+`"
ABOUT_THE_PRODUCT = (
    r"\b(?:users?|customers?|visitors?|buttons?|banners?|modals?|dialogs?|forms?|pages?|screens?|carts?|orders"
    r"|invoices?|prices?|pricing|rows?|records|fields?|webhooks?|retry|retries|[245]0\d)\b"
    r"|\b(?:return|output file|fall back|(?:if|when) (?:\w+ ){1,2}fails)\b"
)

# Verbs are too many to list. Where an order could start, any word but these is taken for one.
_NO_VERB = (
    "an?|the|this|that|these|those|it|its|i|we|you|he|she|they|there|my|our|your|all|any|some|every|each|both"
    "|no|not|on|in|at|of|to|for|with|from|by|as|so|if|when|after|before|until|and|or|but|again|too|very|more"
    "|is|are|was|were|has|have|had|will|would|can|could|should|might|been|seen|done|gone|got|gets?|did|went"
    "|saw|said|knew|thought|heard|made|ran|came|meant|told|took|found|forg[eo]t|mind|end up|run into|see|need"
    r"|want|true|false|null|none|empty|same|zero|once|good|fine|slow|one|two"
    r"|\w+(?:[^se]s|[^s]es|[^e]ed|ing)|\w*\d\w*"
)
_VERB = rf"(?:(?:just|only|also|first|please|ever) )*+(?!(?:{_NO_VERB})\b)[a-z]+(?:-[a-z]+)?\b(?![-'])"
_DONT = r"(?:don'?t|do not)"
_OPENERS = (
    r"^(?:(?:ok(?:ay)?|and|but|also|so|no|yes|oh|hey|please|pls|btw|by the way|one more thing|note|important"
    r"|actually|seriously|again|thanks|great|good|fyi|just)\b[ ,:!-]*)+"
)
_CLAUSE_BREAK = r"[,;:] | [-–—]+ |—"
_WORK = r"(?:commits?|commit messages|prs?|pull requests|tests|comments|docstrings|answers|replies|branch\w*)"
_HERE = r"(?:in|for|across) (?:this|our|all(?: of)?(?: my| our)?|every) (?:repo\w*|projects?|codebase)"

FROM_NOW_ON = (
    r"\b(?:from (?:now|here) on(?: out|wards?)?|(?:going|moving) forward(?! with)|henceforth"
    r"|(?:in|for) (?:the )?future(?=$|[,.:;!]| (?:please|always|never|don|do|you|i|we|use|ask|keep)\b)"
    r"|(?:for )?next time(?! (?:the|it|this|that|a|an|they)\b)|as a (?:general )?rule(?: of thumb)?)"
)
_DIRECTIVE = (
    rf"(?:(?:always |never )?{_VERB}(?! (?:is|are|will|has|can|should|would)\b)"
    rf"|{_DONT} |no \w+|only |let'?s |i(?: want|'d like| would like| expect)\b"
    rf"|(?:you|we)(?:'ll|'re| (?:should|must|can|may|will|need|have to|are|always|never|only|{_DONT}))\b"
    rf"|we {_VERB}|(?:all|every|each|new|{_WORK})\b.* (?:should|must|needs?|go(?:es)?|gets?)\b)"
)
_PASSING = (
    r"\b(?:for now|for the moment|this time|(?:this|just) once|right now|today|tonight|tomorrow|temporarily"
    r"|(?:this|the current) (?:session|chat|conversation|task|run|pr|ticket|function|method|handler|file"
    r"|component|test|loop|endpoint|page|script|case)|until (?:i|we)|line \d+|yet)\b"
)
_NOT_THE_USERS = (
    r"(?<!\bi )(?<!i've )(?<!i have )"
    r"\b(?:says|said|wrote|complains|warns|prints|suggests|claims|told me|according to)\b"
)
_UNSURE = r"\b(?:maybe|perhaps|might|not sure|i wonder|wondering|what if|i guess)\b"
_QUESTION = (
    r"(?:why|what(?!ever)|where|which|who|how(?! many times)|when (?:do|does|did|is|should|will))\b"
    r"|(?:is|are|was|does|did|do|should|shall|can|could|would|will) (?:i|we|you|it|this|that|there|the)\b"
    r"(?<!do it)"
    r"(?<!do this)(?<!do that)"
)
_ONE_THING = (
    r"\b(?:it|that|this|these|those|the (?:first|second|last|other|former|latter)|option|one(?! \w))\b"
)
# The sentence goes on to ask for one piece of work.
_THEN_A_TASK = (
    r"(?:,|\bso|\band) (?:please )?(?:fix|drop|delete|remove|parse|change|update|move|look|try|implement)"
    r" (?:it|that|this|them|the others|on|again|into|something)\b|, so (?:why|what|how|add|wrap|bump)\b"
)

# These speak of the future themselves, whatever their subject.
_DECLARATIONS = (
    r"make it a (?:rule|habit)|(?:(?:new|house|standing|general) )?rule:|under no circumstances"
    r"|for future reference|you have (?:standing|blanket) permission|call me (?!crazy|back|when)\w+\W*$"
    r"|(?:remember|(?:keep|bear) in mind)(?: that|[:,])? (?:i'm|i am|my) (?!in a|on a|still|going)"
    r"|i prefer (?!the |your |th[ia]|option|to )\w\w+ (?:to|over) \w\w+\W*$"
    rf"|when(?:ever)? i say .* i mean\b|{_HERE},? (?:we |always |never |{_DONT} |use |prefer )"
)
# These also open one-off orders and remarks, so the sentence must be about a way of working.
_OPENINGS = (
    r"(?:in general,? )?i(?: (?:always|generally|usually|really|much|strongly))? "
    rf"(?:prefer|like(?=.* over )) (?!the |your |to (?:go|wait|keep th))(?!.*{_ONE_THING})",
    r"my (?:\w+ )?preference is\b|i(?: always| never) want\b",
    r"i(?: want|'d like|'d rather) you (?:to )?(?:always|never)",
    rf"i (?:like|hate|{_DONT} like) (?:it )?when you |i like my \w+",
    r"remember(?: this)?(?: that|[:,]) (?!.*\b(?:already|earlier|last|was|were|did|tried|bug)\b)",
    rf"remember to .*\b(?:always|never|every|whenever|{_HERE})",
    r"(?:stop|quit) (?:\w+ly )?(?!runn|wait|watch|work|try|look|test|build|debugg)\w+ing\b"
    r"(?! (?:the|this|that|it|on)\b)(?!.*\w\.[a-z]{1,4}\b)",
    rf"{_DONT} (?!try|worry|bother)\w+ (?:(?!the |it |that ).*\bany ?more|.*\bever(?: again)?)\W*$",
    r"no more (?!errors|warnings|failures|fl\w+ky|failing|bugs).*\b(?:please|your (?!help)|commits?|ever)",
    rf"(?:you|we|{_WORK}) should (?:always|never) {_VERB}",
    rf"(?!it |they )(?:\S+ ){{1,3}}must (?:always|never) {_VERB}",
    r"you(?:'re| are) (?:always|never) (?:allowed|to)\b",
    rf"you (?:can|may) (?:always|never) (?!tell|see|find|try){_VERB}",
    rf"(?:you (?:{_DONT}|never) (?:need|have)|(?:there's )?no need) to (?:ask|check with)(?: me)? "
    rf"(?:before|to|about|when|for)(?!.*{_ONE_THING})",
    rf"(?:you (?:can|may)|you're allowed to|you are allowed to|feel free to) (?!.*{_ONE_THING})"
    r".*without (?:asking|checking with|(?:my )?permission)(?: me| first)*\W*$",
    rf"we (?:always|never) (?!run into|end up|set\b|put\b|read\b|call){_VERB}",
    rf"we (?:(?:only )?use|{_DONT} use) .*(?:, (?:not|never) |{_HERE}|\bhere\W*$)",
    r"(?:our|the team'?s?|the house) (?:\w+ )?(?:convention|policy|rule|standard) is (?!\w+(?:ing|ed|en)\b)",
    rf"use {_TOOLS}(?: \w+)?, (?:not|never) {_TOOLS}\W*$",
    rf"(?:{_DONT} |{_VERB}|\w+ first).*, (?:always|every time)\W*$",
)
_STANDING_ORDER = rf"(?:(?:always )++|never |{_DONT} ever )(?:\w+ly )?{_VERB}(?! (?:fails|is|was|does))"
_OCCASION = r"(?:whenever|(?:every|each|any) ?time) (?:you(?! get| can| have| like|'re)|i (?:ask|say|tell))\b"
_SAID_BEFORE = r"i(?:'ve| have)? (?:already )?told you\b|how many times\b|you keep \w+ing\b"
_NAMES_A_PIECE = r"(?:add|build|create|implement|make|write|fix|change|update) (?:an?|the) |the [\w ]+:"
_CORRECTION = rf"(?:not to|to (?:always|never|use|stop)|{_DONT}|never|always|no|use|stop) "


def lasts(sentence: str) -> Literal["yes", "if about work", "no"]:
    """Tells from its form alone whether the sentence is meant to last."""
    sentence = re.sub(_OPENERS, "", sentence)
    if re.match(_QUESTION, sentence) or re.search(f"{_PASSING}|{_NOT_THE_USERS}|{_UNSURE}", sentence):
        return "no"
    if re.match(_DECLARATIONS, sentence) or _is_from_now_on(sentence):
        return "yes"
    if re.search(_THEN_A_TASK, sentence):
        return "no"
    is_general = any(re.match(opening, sentence) for opening in _OPENINGS) or _is_standing_order(sentence)
    return "if about work" if is_general else "no"


def _is_from_now_on(sentence: str) -> bool:
    if not re.search(FROM_NOW_ON, sentence):
        return False
    rest = _clauses(re.sub(FROM_NOW_ON, "", sentence).strip(" ,:"))
    return _directs(rest if re.match(r"(?:if|when|before|after|for)\b", rest[0]) else rest[:1])


def _is_standing_order(sentence: str) -> bool:
    clauses = _clauses(sentence)
    # After "write a parser," an "always" describes the parser.
    is_task = re.match(_NAMES_A_PIECE, sentence)
    if any(re.match(_STANDING_ORDER, clause) for clause in (clauses[:1] if is_task else clauses)):
        return True
    if lead := re.match(_SAID_BEFORE, sentence):
        return any(re.match(_CORRECTION, clause) for clause in _clauses(sentence[lead.end() :].strip()))
    if lead := re.match(f"{_OCCASION}|by default,", sentence):
        rest = _clauses(sentence[lead.end() :].strip())
        return _directs(rest[1:] or rest)
    return bool(re.search(_OCCASION, sentence)) and not is_task and _directs(clauses[:1])


def _clauses(sentence: str) -> list[str]:
    return [re.sub(_OPENERS, "", clause.strip()) for clause in re.split(_CLAUSE_BREAK, sentence)]


def _directs(clauses: list[str]) -> bool:
    return any(re.match(_DIRECTIVE, clause) for clause in clauses)
