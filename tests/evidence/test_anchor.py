"""What becomes of an anchored quote when its file is edited, language by language."""

import json

import pytest

from curator.evidence.kinds import BROKEN, HOLDS, Citation
from curator.evidence.quote import Text
from curator.evidence.view import ProjectView
from tests.evidence.support import fact

DOUBT = "doubt"
TEXT = "An upload makes three retries."


class Files(ProjectView):
    def __init__(self, files):
        self.files = {name: Text(text.encode()) for name, text in files.items()}

    def has(self, path):
        return path in self.files

    def read(self, path):
        return self.files[path]

    def new_homes(self, citation, path):
        return ((file, name) for name, file in self.files.items() if name != path)


def checked(name, quote, before, after, text=TEXT):
    item = {"file": name, "quote": quote}
    first = Files({name: before}).check(Citation(fact(item, text=text), item))
    assert first.result == HOLDS
    claim = fact(item, text=text, anchors=first.anchors, verified_at="2026-07-26T00:00:00Z")
    return Files(after if isinstance(after, dict) else {name: after}).check(Citation(claim, item))


def outcome(*arguments, **options):
    check = checked(*arguments, **options)
    return DOUBT if check.doubt else check.result


BODY = "    retries = 3;\n    log(7);\n    send(retries);\n"
BRACES = {
    "a.js": "function {}(file) {{\n{}}}\n",
    "b.js": "exports.{} = async (file) => {{\n{}}};\n",
    "a.ts": "export const {} = (file: File): void => {{\n{}}};\n",
    "a.go": "func (c *Client) {}(file string) {{\n{}}}\n",
    "a.rs": "impl Client {{\n  pub fn {}(file: u8) {{\n{}  }}\n}}\n",
    "A.java": "class A {{\n  void {}(int file) {{\n{}  }}\n}}\n",
    "A.cs": "class A\n{{\n  void {}(int file)\n  {{\n{}  }}\n}}\n",
    "a.c": "static void {}(int file)\n{{\n{}}}\n",
}
# By file: the form of a function, its body, and a comment's mark.
LANGUAGES = {
    **{name: (form, BODY, "//") for name, form in BRACES.items()},
    "a.py": ("def {}(file):\n{}", BODY.replace(";", ""), "#"),
    "a.rb": ("def {}(file)\n{}end\n", BODY.replace(";", ""), "#"),
    "a.sh": ("{}() {{\n{}}}\n", "    retries=3\n    log 7\n    send $retries\n", "#"),
}


@pytest.mark.parametrize("name", LANGUAGES)
def test_a_quote_is_tied_to_its_function(name):
    form, body, mark = LANGUAGES[name]
    upload, fetch = form.format("upload", body), form.format("fetch", body.replace("send", "pull"))
    quote, elsewhere = body.split(";")[0].split("\n")[0].strip(), f"other/{name}"
    edits = {
        "edit elsewhere": (fetch.replace("3", "4") + upload, HOLDS),
        "comment": (upload.replace("    log", f"    {mark} retries are slow\n    log") + fetch, HOLDS),
        "layout": (upload.replace("\n    log", "\n\n    log").replace("\n", "\r\n") + fetch, HOLDS),
        "unrelated statement": (upload.replace("7", "8") + fetch, HOLDS),
        "rename of what the claim names": (upload.replace("upload", "push") + fetch, DOUBT),
        "move": ({name: fetch, elsewhere: upload}, HOLDS),
        "related statement": (upload.replace("send", "drop") + fetch, DOUBT),
        "added statement": (form.format("upload", body + "    retries=0\n") + fetch, DOUBT),
        "move and change": ({name: fetch, elsewhere: upload.replace("send", "drop")}, DOUBT),
        "left": (upload.replace("3", "5") + fetch, BROKEN),
        "removed": (fetch, BROKEN),
        "commented out": (upload.replace(quote, f"{mark} {quote}") + fetch, BROKEN),
    }
    found = {edit: outcome(name, quote, upload + fetch, after) for edit, (after, _) in edits.items()}
    assert found == {edit: expected for edit, (_, expected) in edits.items()}


@pytest.mark.parametrize(
    ("name", "line", "hidden", "quote"),
    [
        ("a.toml", 'd = [\n  "pydantic>=2,<3",\n]', 'd = [\n  # "pydantic>=2,<3",\n]', '"pydantic>=2,<3"'),
        ("a.toml", 'd = ["pydantic>=2"]', 'd = []  # ["pydantic>=2"]', "pydantic>=2"),
        ("a.py", "timeout = 30", "#     timeout = 30", "timeout = 30"),
        ("a.py", "\ntimeout = 30\n", '"""\ntimeout = 30\n"""', "timeout = 30"),
        ("Dockerfile", "FROM node:20", "# FROM node:20\nFROM node:22", "FROM node:20"),
        ("Dockerfile.dev", "EXPOSE 80", "# EXPOSE 80", "EXPOSE 80"),
        ("a.js", "const pool = 20;", "// const pool = 20;", "pool = 20"),
        ("a.js", "\nconst pool = 20;\n", "/*\nconst pool = 20;\n*/", "pool = 20"),
        ("a.css", "a { color: red; }", "a { /* color: red; */ }", "color: red"),
        ("a.sql", "DROP TABLE users;", "-- DROP TABLE users;", "DROP TABLE users"),
        ("a.lua", "pool = 20", "--pool = 20", "pool = 20"),
        ("a.ini", "[db]\npool = 20", "[db]\n; pool = 20", "pool = 20"),
        ("a.xml", "<a>\n<port>80</port>\n</a>", "<a><!--\n<port>80</port>\n--></a>", "<port>80</port>"),
        ("a.md", "# A\n\nUse pnpm.\n", "# A\n<!--\nUse pnpm.\n-->\n", "Use pnpm"),
        ("a.yaml", "replicas: 3", "# replicas: 3", "replicas: 3"),
        ("tsconfig.json", '{\n"strict": true\n}', '{\n// "strict": true\n}', '"strict": true'),
        ("requirements.txt", "django", "# django", "django"),
        ("ci.yml", "run: |\n  lint\n  make test\n", "run: |\n  lint\n  # make test\n", "make test"),
        ("a.c", "\nint pool = 20;\n", "#if 0\nint pool = 20;\n#endif\n", "pool = 20"),
        ("a.cs", "\nint pool = 20;\n", "#if false\nint pool = 20;\n#endif\n", "pool = 20"),
        ("a.php", "$pool = 20;", "# $pool = 20;", "pool = 20"),
        ("a.vue", "const pool = 20", "// const pool = 20", "pool = 20"),
        ("a.j2", "\npool = 20\n", "{#\npool = 20\n#}", "pool = 20"),
        (".env.example", "DEBUG=1", "#DEBUG=1", "DEBUG=1"),
    ],
)
def test_a_quote_that_is_commented_out_is_broken(name, line, hidden, quote):
    assert checked(name, quote, line, hidden).note == "the quoted code is commented out"


PYTHON = 'def upload(file, retries=3):\n    send(file, "fast", retries + 1)\n'
YAML = "web:\n  image: shop\n  replicas: 3\nworker:\n  image: jobs\n  replicas: 1\n"
SWAPPED = "web:\n  image: shop\n  replicas: 1\nworker:\n  image: jobs\n  replicas: 3\n"
JSON = {"web": {"image": "shop", "replicas": 3}, "worker": {"replicas": 1}}
SECTIONS = "[web]\nimage = 1\nreplicas = 3\n\n[worker]\nqueue = 2\n"
MOVED_DOWN = "[web]\nimage = 1\n\n[worker]\nqueue = 2\nreplicas = 3\n"
RULES = "# Rules\n\n## Allowed\n\n- Use raw SQL.\n- Add tests.\n\n## Forbidden\n\n- Skip review.\n"
GUARDED = "def f(x):\n    if ready:\n        wait()\n        send(x)\n"
WRAPPED = "(function () {\n  var retries = 3;\n  function f() { go(retries) }\n})();\n"
DOCUMENTS = "name: web\nspec:\n  replicas: {}\n---\nname: db\nspec:\n  replicas: {}\n"
SIBLING = "def b(c):\n    check(c)\n    run(c, shell=False)\n"
TWINS = SIBLING.replace("b(", "a(").replace("False", "True") + SIBLING
STEP = "jobs:\n  t:\n    steps:\n      - run: pytest\n"
ARROW = "function f() {\n  const retries = 3\n  all.map(y => go(retries))\n}\n"
CLASSES = "class A:\n    retries = 3\n    x = 1\n\nclass B:\n    y = 1\n"


@pytest.mark.parametrize(
    ("name", "quote", "before", "after", "expected"),
    [
        (
            "a.py",
            "retries + 1",
            PYTHON,
            "def upload(\n    file: str,\n    retries: int = 3,\n) -> None:\n"
            "    '''Makes retries.'''\n    send(\n        file, 'fast', (retries + 1),\n    )\n",
            HOLDS,
        ),
        ("a.py", "retries + 1", PYTHON, PYTHON.replace("=3", "=5"), DOUBT),
        ("a.py", "retries + 1", PYTHON, "@no_retries\n" + PYTHON, DOUBT),
        (
            "a.py",
            "send(file",
            PYTHON,
            PYTHON.replace("send", "go") + "def go(file):\n    send(file)\n",
            DOUBT,
        ),
        ("a.py", "retries + 1", PYTHON, PYTHON.replace("file, retries=3):", "file,"), DOUBT),
        ("a.ts", "send(n)", "function f(n) { send(n) }", "function f<T>(n: T): void {\n  send(n);\n}", HOLDS),
        ("a.py", "retries = 3", "retries = 3\nother = 1\n", "other = 2\nretries = 3\n", HOLDS),
        ("a.py", "retries = 3", "retries = 3\n", "retries = 3 * 2\n", DOUBT),
        ("a.py", "retries = 3", CLASSES, CLASSES.replace("A", "C"), DOUBT),
        ("a.py", "retries = 3", CLASSES, "class A:\n    x = 1\n\nclass B:\n    retries = 3\n", BROKEN),
        ("a.py", "at most three", "# at most three\nx = 1\n", "y = 2\n# at most\n# three\nx = 1\n", HOLDS),
        ("a.py", "send(x)", GUARDED, GUARDED.replace("        send", "    send"), DOUBT),
        ("a.py", "send(x)", GUARDED, GUARDED.replace("if ready", "if late"), DOUBT),
        ("a.py", "send(x)", GUARDED, GUARDED.replace("wait()", "return"), DOUBT),
        ("a.py", "LIMIT)", "LIMIT = 1\ndef f():\n    g(LIMIT)", "LIMIT = 2\ndef f():\n    g(LIMIT)", DOUBT),
        ("a.js", "retries = 3", WRAPPED, WRAPPED.replace("go(", "stop("), HOLDS),
        ("a.yml", "replicas: 3", YAML, SWAPPED, BROKEN),
        ("a.yml", "replicas: 3", YAML, YAML.replace("shop", "store"), HOLDS),
        ("a.yml", "replicas: 3", YAML, YAML.replace("web", "site"), DOUBT),
        ("a.yml", "replicas: 3", YAML, YAML.replace("worker:", "  max_replicas: 9\nworker:"), DOUBT),
        ("a.json", '"replicas": 3', json.dumps(JSON), json.dumps(JSON, indent=2), HOLDS),
        ("a.json", '"replicas": 3', json.dumps(JSON), '{"web": {"a": 1}, "worker": {"replicas": 3}}', BROKEN),
        ("a.toml", '"pydantic>=2"', 'd = ["pydantic>=2"]', 'd = [\n  "httpx",\n  "pydantic>=2",\n]', HOLDS),
        ("a.toml", '"pydantic>=2"', 'd = ["pydantic>=2"]', 'd = ["httpx"]\ndev = ["pydantic>=2"]', BROKEN),
        ("a.toml", "replicas = 3", SECTIONS, MOVED_DOWN, BROKEN),
        ("a.ini", "replicas = 3", SECTIONS, MOVED_DOWN, BROKEN),
        ("a.ini", "replicas = 3", SECTIONS, SECTIONS.replace("web", "site"), DOUBT),
        ("a.md", "Use raw SQL", RULES, RULES.replace("- Use raw SQL.\n", "") + "- Use raw SQL.\n", BROKEN),
        ("a.md", "Use raw SQL", RULES, RULES.replace("Add tests", "Add docs").replace("- ", "* "), HOLDS),
        ("a.md", "Use raw SQL", RULES, RULES.replace("Rules", "Habits"), DOUBT),
        ("a.md", "Use raw SQL", RULES, RULES.replace("SQL.", "SQL only in reports."), DOUBT),
        ("a.md", "Use raw SQL", RULES, RULES.replace("tests.\n", "tests.\n\nRaw SQL is ending.\n"), DOUBT),
        ("a.py", "go(3)", "def f():\n    go(3)\n", "def g():\n    go(3)\n", HOLDS),
        ("a.py", "shell=True", TWINS, SIBLING.replace("False", "True"), BROKEN),
        ("a.json", '"curl"', '{\n"allow": [\n "curl"\n]}', '{\n"deny": [\n "curl"\n]}', DOUBT),
        ("a.md", "Use raw SQL", RULES, RULES.replace("Allowed", "No longer allowed"), DOUBT),
        ("a.yml", "replicas: 3", DOCUMENTS.format(3, 1), DOCUMENTS.format(1, 3), BROKEN),
        ("a.yml", "run: pytest", STEP, STEP + "        if: false\n", DOUBT),
        ("a.py", "DEBUG = 1", "if a:\n    DEBUG = 1\n", "if not a:\n    DEBUG = 1\n", DOUBT),
        ("a.py", "DEBUG = 1", "DEBUG = 1\nb = 1\n", "DEBUG = 1\nb = 1\nif b:\n    DEBUG = 0\n", DOUBT),
        ("a.py", "retries + 1", PYTHON, PYTHON + "def upload(file):\n    pass\n", DOUBT),
        (".env", "PORT=80", "PORT=80\nA=1\n", "PORT=80\nA=1\nPORT=90\n", DOUBT),
        ("a.sh", "migrate -a", "set -e\nmigrate -a\n", "set -e\nexit 0\nmigrate -a\n", DOUBT),
        ("a.py", "id: str", "class U:\n    id: str\n", "class U:\n    id: str | None\n", DOUBT),
        ("a.py", "return a or b", "def f():\n return a or b", "def f():\n return (\n  a\n  or b\n )", HOLDS),
        ("a.py", "mode = 'fast'", "mode = 'fast'", 'mode = "fast"', HOLDS),
        ("a.sh", "echo '$A'", "echo '$A'", 'echo "$A"', BROKEN),
        ("a.js", "retries = 3", ARROW, ARROW.replace("y =>", "(y) =>"), HOLDS),
        ("a.md", "Use raw SQL", "Use raw SQL.\n", "# Rules\n\nUse raw SQL.\n", HOLDS),
    ],
)
def test_what_an_edit_does(name, quote, before, after, expected):
    assert outcome(name, quote, before, after) == expected


def test_a_function_that_the_claim_names_is_watched():
    before = PYTHON + "def back_off(retries):\n    sleep(retries)\n"
    text = "upload() waits in back_off() between retries."
    check = checked("a.py", "retries + 1", before, before.replace("sleep", "skip"), text=text)
    assert check.doubt == "back_off() changed since 2026-07-26"


def test_of_two_copies_that_the_claim_does_not_tell_apart_one_lost_is_a_doubt():
    before = "def a():\n    run(shell=True)\ndef b():\n    run(shell=True)\n"
    assert outcome("a.py", "shell=True", before, before.replace("True", "False", 1)) == DOUBT


def test_an_anchor_holds_no_words_of_the_file():
    anchors = checked("a.py", "retries + 1", PYTHON, PYTHON).anchors
    assert [word for word in ("upload", "send", "fast", "retries") if word in json.dumps(anchors)] == []


def test_a_long_function_that_repeats_itself_raises_no_doubt_by_itself():
    code = "def f():\n    if a:\n        go()\n" + "    pass\n" * 300 + "    if a:\n        stop()\n"
    assert outcome("a.py", "go()", code, code.replace("f():", "f():  # Long.")) == HOLDS


def test_a_namesake_in_another_type_is_not_watched():
    before = "package a\nfunc (s *S) Up() { try(3) }\nfunc (t *T) Up() { try(5) }\n"
    assert outcome("a.go", "try(3)", before, before.replace("5", "6"), text="S.Up will try 3 times.") == HOLDS
