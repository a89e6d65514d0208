import pytest

from curator.evidence.field import judge_field
from curator.evidence.kinds import BROKEN, HOLDS, UNSEEN
from curator.evidence.quote import Text

PACKAGE = (
    '{"engines": {"node": ">=20"}, "v": 1.10, "on": true, "deps": {"lodash.merge": "4"}, "a": [{"b": null}]}'
)
TOML = '[tool.ruff]\nline-length = 110\nv = 1.10\nfix = false\nselect = ["B", "E"]\n'
YAML = "on: {push: no}\nbase: &base {v: 1.10}\njob:\n  <<: *base\n  ref: !Ref x\n---\nkind: Service\n"
LAUGHS = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60))


@pytest.mark.parametrize(
    ("name", "text", "field", "equals", "result"),
    [
        ("p.json", PACKAGE, "engines.node", ">=20", HOLDS),
        ("p.json", "\ufeff" + PACKAGE, "engines.node", ">=20", HOLDS),
        ("p.json", PACKAGE, "engines.node", ">=2", BROKEN),
        ("p.json", PACKAGE, "engines.npm", ">=20", BROKEN),
        ("p.json", PACKAGE, "engines.node", None, HOLDS),
        ("p.json", PACKAGE, "engines.node.x", None, BROKEN),
        ("p.json", PACKAGE, "v", "1.10", HOLDS),
        ("p.json", PACKAGE, "v", "1.1", BROKEN),
        ("p.json", PACKAGE, "on", "true", HOLDS),
        ("p.json", PACKAGE, "deps.lodash.merge", "4", HOLDS),
        ("p.json", PACKAGE, 'deps["lodash.merge"]', "4", HOLDS),
        ("p.json", PACKAGE, "a[0].b", "null", HOLDS),
        ("p.json", PACKAGE, "a.0.b", "null", HOLDS),
        ("p.json", PACKAGE, "a[1].b", "null", BROKEN),
        ("tsconfig.json", '{// note\n"url": "a//b,]", /* c */ "x": [1,],}', "url", "a//b,]", HOLDS),
        ("p.toml", TOML, "tool.ruff.line-length", "110", HOLDS),
        ("p.toml", TOML, "tool.ruff.v", "1.10", HOLDS),
        ("p.toml", TOML, "tool.ruff.fix", "false", HOLDS),
        ("p.toml", TOML, "tool.ruff.select", '["B", "E"]', HOLDS),
        ("p.toml", TOML, "tool.ruff.select", '["B"]', BROKEN),
        ("p.yml", YAML, "on.push", "no", HOLDS),
        ("p.yml", YAML, "job.v", "1.10", HOLDS),
        ("p.yml", YAML, "kind", "Service", HOLDS),
        ("p.yml", LAUGHS, "a60.y", "1", BROKEN),
        ("p.json", PACKAGE, "engines..node", ">=20", UNSEEN),
        ("p.json", PACKAGE, "a[", "1", UNSEEN),
        ("p.json", PACKAGE, "engines.", "1", UNSEEN),
        ("p.json", '{"a": ', "a", "1", UNSEEN),
        ("p.toml", "a = = 1", "a", "1", UNSEEN),
        ("p.yml", "a: [", "a", "1", UNSEEN),
        ("p.ini", "a = 1", "a", "1", UNSEEN),
    ],
    ids=lambda value: str(value)[:20],
)
def test_fields(name, text, field, equals, result):
    assert judge_field(Text(text.encode()), name, {"field": field, "equals": equals})[0] == result


@pytest.mark.parametrize("name", ["p.json", "p.toml", "p.yaml"])
def test_deep_nesting_is_a_malformed_file(name):
    text = ("a = " if name == "p.toml" else "") + "[" * 100_000
    result, note = judge_field(Text(text.encode()), name, {"field": "a"})
    assert (result, note[:21]) == (UNSEEN, "the file is not valid")
