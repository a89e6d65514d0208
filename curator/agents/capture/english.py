"""Whether an English sentence tells the agent how to work from now on. It is given in lower case."""

import re

_VERBS = (
    "add|address|answer|apologi[sz]e|apply|ask|assume|avoid|back|base|be|branch|build|bump|call|change|check"
    "|cite|clean|comment|commit|confirm|create|default|delete|deploy|describe|disable|do|document|double-check"
    "|drop|edit|end|explain|favou?r|fix|follow|force[- ]push|format|generate|give|go|guess|handle|hard-?code"
    "|ignore|import|include|indent|install|invent|keep|leave|let|link|lint|list|log|look|make|mention|merge"
    "|mock|modify|name|open|overwrite|pass|pick|pin|place|prefer|prefix|print|pull|push|put|quote|read|rebase"
    "|refactor|reformat|remove|rename|reply|report|respond|restart|return|review|rewrite|run|save|say|send|set"
    "|share|show|sign|skip|sort|speak|squash|stage|start|stay|stick|stop|store|suggest|summari[sz]e|tag|talk"
    "|tell|test|throw|touch|treat|try|update|upgrade|use|validate|verify|wait|warn|work|wrap|write"
)
_VERB = rf"(?:(?:just|only|also|first|please|ever) )*(?:{_VERBS})\b(?![-'])"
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
    r"|(?:in|for) (?:the )?future(?=$|[,.:;!]| (?:please|always|never|don|do|you|i|we)\b| " + _VERB + ")"
    r"|(?:for )?next time(?! (?:the|it|this|that|a|an|they)\b)|as a (?:general )?rule(?: of thumb)?)"
)
_DIRECTIVE = (
    rf"(?:(?:always |never )?{_VERB}|{_DONT} |no \w+|only |let'?s |i(?: want|'d like| would like| expect)\b"
    rf"|(?:you|we)(?:'ll|'re| (?:should|must|can|may|will|need|have to|are|always|never|only|{_DONT}))\b"
    rf"|we {_VERB}|(?:all|every|each|new|{_WORK})\b.* (?:should|must|needs?|go(?:es)?|gets?)\b)"
)
_PASSING = (
    r"\b(?:for now|for the moment|this time|(?:this|just) once|right now|today|tonight|tomorrow|temporarily"
    r"|(?:this|the current) (?:session|chat|conversation|task|run|pr|ticket|function|method|handler|file"
    r"|component|test|loop|endpoint|page|script|case)|until (?:i|we)|line \d+|yet)\b"
)
_NOT_THE_USERS = (
    r"(?<!\bi )(?<!i've )(?<!i have )\b(?:says|said|wrote|suggests|claims|told me|according to)\b"
)
_UNSURE = r"\b(?:maybe|perhaps|might|not sure|i wonder|wondering|what if|i guess)\b"
_QUESTION = (
    r"(?:why|what(?!ever)|where|which|who|how(?! many times)|when (?:do|does|did|is|should|will))\b"
    r"|(?:is|are|was|does|did|do|should|shall|can|could|would|will) (?:i|we|you|it|this|that|there|the)\b"
    r"(?<!do it)"
    r"(?<!do this)(?<!do that)"
)
_ONE_THING = r"\b(?:it|that|this|these|those|the (?:first|second|last|other|former|latter)|option|one)\b"
_TOOLS = (
    "(?:p?npm|yarn|bun|pipx?|uv|poetry|conda|ruff|black|flake8|pytest|unittest|jest|vitest|mocha|tabs|spaces"
    "|rg|ripgrep|grep|podman|docker|biome|eslint|prettier|rebase|merge|maven|gradle|typescript|javascript)"
)

# Each of these is enough at the start of a sentence.
_OPENINGS = (
    r"i(?: (?:always|generally|usually|really|much|strongly))? prefer (?!to (?:go|wait|keep th))"
    rf"(?!.*{_ONE_THING})",
    r"my (?:\w+ )?preference is\b|i(?: always| never) want\b|i(?: want|'d like"
    r"|'d rather) you (?:to )?(?:always|never)",
    rf"i (?:like|hate|{_DONT} like) (?:it )?when you\b|i like my \w+|call me \w+\W*$",
    r"(?:remember|(?:keep|bear) in mind)(?: this| that)?[:,] |(?:remember|(?:keep|bear) in mind) (?:that"
    r"|i|we)\b",
    rf"remember to .*\b(?:always|never|every|whenever|{_HERE})",
    r"(?:stop|quit) (?:\w+ly )?(?:adding|apologi[sz]ing|asking|saying|writing|putting|using|creating|making"
    r"|committing|suggesting|explaining|summari[sz]ing|guessing|changing|reformatting|leaving|telling)\b"
    r"(?! (?:the|this|that|it)\b)",
    rf"{_DONT} (?!try|run (?:it|that)|worry|bother)\w+ .*\b(?:again|any ?more|ever)\W*$",
    r"no more (?!errors|warnings|failures|changes|questions|bugs).*\b(?:please|your|commits?|ever)\b",
    r"(?:make it a (?:rule|habit)|(?:new|house|standing|general) rule\b|under no circumstances)",
    rf"(?:you|we|{_WORK}) (?:should|must)(?: always| never)\b|you(?:'re| are) (?:always|never) (?:allowed"
    r"|to)\b",
    rf"you (?:can|may) (?:always|never) (?!tell|see|find|try){_VERB}",
    rf"(?:you (?:{_DONT}|never) (?:need|have)|(?:there's )?no need) to (?:ask|check with)(?!.*{_ONE_THING})",
    rf"(?:you (?:can|may)|you're allowed to|you are allowed to|feel free to) (?!.*{_ONE_THING})"
    r".*without (?:asking|checking with|(?:my )?permission)",
    rf"we (?:always|never|only) (?!run into|end up|set\b|put\b|read\b){_VERB}",
    rf"we (?:use|{_DONT} use) .*(?:, (?:not|never) |{_HERE})",
    r"(?:our|the team'?s?|the house) (?:\w+ )?(?:convention|policy|rule|standard) is (?!\w+ing\b|broken"
    r"|wrong)",
    rf"{_HERE},? (?:we |always |never |{_DONT} |use |prefer )",
    rf"use {_TOOLS}(?: \w+)?, (?:not|never) {_TOOLS}\b",
)
_STANDING_ORDER = rf"(?:always|never(?: ever)?|{_DONT} ever) (?:\w+ly )?{_VERB}(?! (?:fails|is|was|does))"
_OCCASION = r"(?:whenever|(?:every|each|any) ?time) (?:you|i (?:ask|say|tell))\b"
_SAID_BEFORE = r"i(?:'ve| have)? (?:already )?told you\b|how many times\b|you keep \w+ing\b"


def is_lasting(sentence: str) -> bool:
    sentence = re.sub(_OPENERS, "", sentence)
    if re.match(_QUESTION, sentence) or re.search(f"{_PASSING}|{_NOT_THE_USERS}|{_UNSURE}", sentence):
        return False
    if any(re.match(opening, sentence) for opening in _OPENINGS):
        return True
    clauses = _clauses(sentence)
    # After "write a parser," an "always" describes the parser.
    is_task = re.match(r"(?:add|build|create|implement|make|write|fix|change|update) (?:an?|the) ", sentence)
    if any(re.match(_STANDING_ORDER, clause) for clause in (clauses[:1] if is_task else clauses)):
        return True
    if re.search(FROM_NOW_ON, sentence):
        rest = _clauses(re.sub(FROM_NOW_ON, "", sentence).strip(" ,:"))
        return _directs(rest if re.match(r"(?:if|when|before|after|for)\b", rest[0]) else rest[:1])
    if lead := re.match(f"{_OCCASION}|{_SAID_BEFORE}|by default,", sentence):
        rest = _clauses(sentence[lead.end() :].strip())
        return _directs(rest) or bool(re.match("(?:not to|to (?:always|never|use|stop)) ", rest[0]))
    return bool(re.search(_OCCASION, sentence)) and not is_task and _directs(clauses[:1])


def _clauses(sentence: str) -> list[str]:
    return [re.sub(_OPENERS, "", clause.strip()) for clause in re.split(_CLAUSE_BREAK, sentence)]


def _directs(clauses: list[str]) -> bool:
    return any(re.match(_DIRECTIVE, clause) for clause in clauses)
