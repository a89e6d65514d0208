"""Cuts text into the terms that are indexed and searched for. Hooks load this module.

Regular expressions are compiled only for text that needs them: each costs a hook several percent.
"""

# Indexed, but searched for only when a query has nothing else.
FUNCTION_WORDS = """
a about above after again all almost along already also although always am among an and another any anyone
anything anyway are aren around as at be because been before being below between both but by can cannot cant
could couldn d did didn do does doesn doesnt doing don done dont down during e each eg either else etc even
ever every everything few for from g had has hasn have haven having he hello her here hey hi him his hmm how
however i ie if im in instead into is isn isnt it its itself ive just let lets ll m many may maybe me might
more most much must my myself neither never no nor not nothing now of off oh ok okay on once one only onto
or other others otherwise our ours out over own per perhaps please pls quite rather re really s same shall
she should shouldn since so some someone something sometimes somewhere still such t than thank thanks that
thats the their them then there these they this those though through thus to too under unless until up upon
us ve very via vs was wasn we were what whatever whats when whenever where whether which while who whose why
will with within without won wont would wouldn yeah yes yet you your yours
"""

# Two words that are also written as one.
COMPOUNDS = """
roll back, roll out, time zone, time out, log in, log out, sign in, sign up, pull request, merge request,
rate limit, dead letter, screen reader, front end, back end, web hook, lock file, health check, type check,
check out, zip code, data base, host name, end point, change log, back up, hot fix, work tree, name space,
web socket, two factor, on call, back fill, run book, style sheet, post mortem, dead lock
"""

# Chinese characters that mostly do the work of function words.
FUNCTION_CHARACTERS = (
    "的了是在我你他她它們们這这那個个嗎吗呢吧啊和與与或也都就把被請请幫帮什麼么怎為为不有要會会一下到可以好"
)

_FUNCTION_WORDS = frozenset(FUNCTION_WORDS.split())
_SEPARATORS = bytes(code if code > 127 or chr(code).isalnum() else 32 for code in range(256))
_LANGUAGES = (("++", "pp "), ("C#", "csharp "), ("c#", "csharp "), ("F#", "fsharp "), ("f#", "fsharp "))
# Thai and Lao, Japanese, Chinese and Korean: no spaces to go by, or endings joined to the word.
_UNSPACED = (
    ("\u0e01", "\u0eff"),
    ("\u3041", "\u30fa"),
    ("\u30fc", "\u30ff"),
    ("\u3400", "\u9fff"),
    ("가", "힣"),
)
_LONGEST_WORD = 64
_MEMO_SIZE = 100_000
_VOWELS = frozenset("aeiouy")
# The first that fits is replaced, if the given number of letters stand before it.
_DERIVED = (
    ("ization", "iz", 3),
    ("isation", "iz", 3),
    ("ication", "y", 5),
    ("ssion", "ss", 4),
    ("tion", "t", 4),
    ("ment", "", 5),
    ("ally", "al", 3),
    ("ency", "ent", 4),
    ("ence", "ent", 4),
)
_DERIVED_ENDINGS = tuple(ending for ending, _, _ in _DERIVED)


class Terms:
    """A text's terms: `main` in its order, `parts` of identifiers and compounds, and `minor` ones."""

    def __init__(self, text: str) -> None:
        self.main: list[str] = []
        self.parts: list[str] = []
        self.minor: list[str] = []
        previous = ""
        for word in split(text):
            term, parts, minor = _memo.get(word) or _analyse(word)
            (self.minor if minor else self.main).append(term)
            if parts:
                self.parts += parts
            if previous in _compounds and term in _compounds[previous]:
                self.parts.append(_compounds[previous][term])
            previous = term


class Names:
    """A text's paths and identifiers: a term for each in `whole`, and in `inner` those found only in them."""

    def __init__(self, text: str) -> None:
        self.whole: list[str] = []
        self.inner: set[str] = set()
        chunks = text.split()
        names = [chunk for chunk in chunks if _is_name(chunk)]
        if not names:
            return
        for name in names:
            words = split(name.rstrip("/.,;:").rpartition("/")[2])
            if len(words) > 1:
                self.whole.append(stem("".join(words)[:_LONGEST_WORD].lower()))
        inside, outside = Terms(" ".join(names)), Terms(" ".join(set(chunks).difference(names)))
        self.inner = {*inside.main, *inside.parts}.difference(outside.main)


def split(text: str) -> list[str]:
    """Returns the words as written. Unspaced scripts give each pair of characters, then each character."""
    if "+" in text or "#" in text:
        for name, spelled in _LANGUAGES:
            text = text.replace(name, spelled)
    words = text.encode(errors="replace").translate(_SEPARATORS).decode().split()
    if text.isascii():
        return words
    return [piece for word in words for piece in ([word] if word.isascii() else _split_unicode(word))]


def is_unspaced(word: str) -> bool:
    return word >= "\u0e01" and any(first <= word[0] <= last for first, last in _UNSPACED)


def is_katakana(letter: str) -> bool:
    return "\u30a1" <= letter <= "\u30ff"


def stem(word: str) -> str:
    """Returns one form for the inflections of a lower-case English word. Other words stay as they are."""
    if len(word) < 4 or not word.isalpha():
        return word
    word = _without_inflection(word)
    if word in ("locale", "production"):  # Not forms of local and product.
        return word
    if word.endswith(_DERIVED_ENDINGS):
        for ending, replacement, least in _DERIVED:
            if word.endswith(ending) and len(word) - len(ending) >= least:
                word = word[: -len(ending)] + replacement
                break
    if len(word) > 3 and (word[-1] == "e" or word[-2:] == "ll"):
        word = word[:-1]
    if len(word) > 6 and word[-2:] in ("at", "is"):  # configur(ation), and normalise for normalize
        word = word[:-2] if word[-1] == "t" else word[:-1] + "z"
    return word


def _is_name(chunk: str) -> bool:
    return ("_" in chunk or "/" in chunk or "." in chunk[1:-2]) and chunk.isascii()


def _without_inflection(word: str) -> str:
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return word[:-3] + "y"
    if word[-1] == "s" and (
        word[-2] not in "sui" or word in ("apis", "uris", "cpus", "gpus", "menus", "skus")
    ):
        word = word[:-1]
    rest = word[:-3] if word.endswith("ing") else word[:-2] if word.endswith("ed") else ""
    if len(rest) < 2 or _VOWELS.isdisjoint(rest) or word.endswith("eed"):
        return word
    if len(rest) == 2:
        return rest + "e" if rest == "us" else rest
    return rest[:-1] if len(rest) > 3 and rest[-1] == rest[-2] and rest[-1] not in "sfz" else rest


def _analyse(word: str) -> tuple[str, list[str], bool]:
    """Returns a word's term, the terms of its parts, and whether it is minor."""
    if len(_memo) > _MEMO_SIZE:
        _memo.clear()
    lower = word[:_LONGEST_WORD].casefold()
    minor = lower in _FUNCTION_WORDS or (len(word) == 1 and (word.isdigit() or is_unspaced(word)))
    plain = word.isalpha() and (word[1:].islower() or word.isupper())
    parts = [] if plain or minor else _parts(word[:_LONGEST_WORD])
    _memo[word] = found = (lower if minor else stem(lower), parts, minor)
    return found


def _parts(word: str) -> list[str]:
    """Splits an identifier: `parseHTTPHeader2` has the parts parse, HTTP and Header."""
    starts = [0]
    for at in range(1, len(word)):
        before, letter, after = word[at - 1], word[at], word[at + 1 :]
        ends_acronym = before.isupper() and after[:1].islower() and after != "s"
        if before.isdigit() != letter.isdigit() or (letter.isupper() and (before.islower() or ends_acronym)):
            starts.append(at)
    if len(starts) == 1:
        return [word[:-1].lower()] if word[:-1].isupper() and word[-1] == "s" else []  # PRs
    parts = [word[start:end].casefold() for start, end in zip(starts, [*starts[1:], None], strict=True)]
    return [stem(part) for part in parts if len(part) > 1 and part.isalpha() and part not in _FUNCTION_WORDS]


def _split_unicode(word: str) -> list[str]:
    import unicodedata

    pieces: list[str] = []
    run, run_is_unspaced = "", False
    for letter in unicodedata.normalize("NFKC", word) + " ":
        unspaced = "\u4e00" <= letter <= "\u9fff" or is_unspaced(letter)
        in_word = unspaced or unicodedata.category(letter)[0] in "LNM"
        if run and not (in_word and unspaced == run_is_unspaced):
            pieces += _split_unspaced(run) if run_is_unspaced else [run]
            run = ""
        if "\u00c0" <= letter <= "\u024f" or "\u1e00" <= letter <= "\u1eff":
            letter = unicodedata.normalize("NFD", letter)[0]  # People often leave out accents.
        if in_word:
            run, run_is_unspaced = run + letter, unspaced
    return pieces


def _split_unspaced(run: str) -> list[str]:
    """Returns pairs and single characters. Katakana words stand out, so they also count whole."""
    pairs = [run[at : at + 2] for at in range(len(run) - 1)]
    loanwords = "".join(letter if is_katakana(letter) else " " for letter in run).split()
    return [*pairs, *(word for word in loanwords if len(word) > 2), *run]


_memo: dict[str, tuple[str, list[str], bool]] = {}
_compounds: dict[str, dict[str, str]] = {}
for _first, _second in map(str.split, COMPOUNDS.split(",")):
    _compounds.setdefault(stem(_first), {})[stem(_second)] = stem(_first + _second)
