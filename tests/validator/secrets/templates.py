"""Model-written cases for the secret gate. Every value is drawn at run time and was never a credential.

In a template, `«...»` is the secret. `‹a40›` draws 40 characters of alphabet `a`, `‹pw›` a password as
a person makes one, and `¦` is dropped: it keeps a scanner from matching this file itself.
"""

import base64
import json
import random
import re
import string
import uuid

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "u": string.ascii_letters + string.digits + "-_",
    "b": string.ascii_letters + string.digits + "+/",
    "h": "0123456789abcdef",
    "d": "123456789",
    "l": string.ascii_lowercase + string.digits,
    "w": string.ascii_lowercase,
    "U": string.ascii_uppercase + "234567",
    "L": string.ascii_letters,
}
WORDS = ["maple", "tiger", "orbit", "velvet", "harbor", "winter", "copper", "falcon", "meadow", "pepper"]
SETTINGS = [
    "{}",
    "It started to work with {} on the second host.",
    "- Seen in the history: `{}`",
    "Steps:\n\n```sh\n{}\n```\n",
    "部署时用的是{}，之后就正常了。",
]


def password(rng):
    first, second = rng.sample(WORDS, 2)
    number = rng.randint(10, 2030)
    return rng.choice(
        [
            f"{first.title()}{number}!",
            f"{first}{second}{number}",
            f"{first.title()}#{second.title()}{number}",
            f"{first.title()}_{second}{number}",
            first.title() + second.replace("e", "3").replace("o", "0") + "7",
            "".join(rng.choices(ALPHABETS["a"], k=12)) + "4z",
        ]
    )


def encoded(value):
    return base64.urlsafe_b64encode(json.dumps(value).encode()).decode().rstrip("=")


def fill(template, rng):
    special = {
        "pw": lambda: password(rng),
        "word": lambda: "".join(rng.sample(WORDS, 2)),
        "phrase": lambda: " ".join(rng.sample(WORDS, 4)),
        "uuid": lambda: str(uuid.UUID(int=rng.getrandbits(128), version=4)),
        "basic": lambda: base64.b64encode(f"ci:{password(rng)}".encode()).decode(),
        "jwt": lambda: encoded({"alg": "HS256"}) + "." + encoded({"sub": rng.randrange(10**9)}),
    }

    def draw(match):
        name, length = match.groups()
        return "".join(rng.choices(ALPHABETS[name], k=int(length))) if length else special[name]()

    return re.sub(r"‹([A-Za-z]+)(\d*)›", draw, template).replace("¦", "")


def leak(template, rng):
    """A text drawn from a template, and the secret in it."""
    before, secret, after = re.split("[«»]", fill(template, rng))
    return before + secret + after, secret


def rows(table):
    """The templates in a table: one a line, with ⏎ for a line break inside it."""
    return [line.replace("⏎", "\n") for line in table.strip().splitlines()]


def draw_leaks(seed, inline, whole):
    """Draw a case from each template. `inline` ones go into each setting, and `whole` ones stand alone."""
    rng = random.Random(seed)
    cases = [(template, setting.replace("{}", template)) for setting in SETTINGS for template in inline]
    cases += [(template, template) for template in whole]
    return [(kind, *leak(template, rng)) for kind, template in cases]


def draw_benign(seed, templates):
    rng = random.Random(seed)
    return [fill(template, rng) for template in templates]
