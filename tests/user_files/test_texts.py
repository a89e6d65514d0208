"""Editing JSON and TOML in place."""

import copy
import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curator.user_files import jsontext, tomltext

SERVER = {"command": "/opt/a b/curate", "args": ["mcp", 'say "é"'], "env": {"CURATE_HOST": "laptop"}}
NAMES = st.text('ab"\\{,: é', max_size=2)
VALUES = st.recursive(
    st.none() | st.integers(2, 4) | NAMES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=8,
)
TABLES = st.dictionaries(NAMES, VALUES, max_size=3)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(TABLES, TABLES, st.sampled_from([None, 0, 2, "\t"]))
def test_rewritten_json_means_the_new_data(old, new, indent):
    assert json.loads(jsontext.rewrite(json.dumps(old, indent=indent), new, "\n")) == new


@pytest.mark.parametrize(
    "text",
    [
        '{\n\t"n": 1.50e3,\n\n\t"allow": [ "a","\\u00e9" ] ,\n\t"half": "\\ud83d"\n}',
        '{"allow":["a"],"n":12345678901234567890.10}\n',
        '  {\r\n    "allow" : [\r\n        "a"\r\n    ]\r\n}\r\n\r\n',
        '{"allow": ["overruled"], "allow": ["a"]}',
    ],
)
def test_json_keeps_its_layout_and_comes_back(text):
    newline = "\r\n" if "\r" in text else "\n"
    old = json.loads(text)
    new = old | {"allow": [*old["allow"], "ours"], "server": SERVER}
    edited = jsontext.rewrite(text, new, newline)
    assert json.loads(edited) == new
    assert edited.count("\n") == edited.count(newline)
    assert jsontext.rewrite(edited, old, newline) == text


def test_added_json_is_indented_like_its_neighbours():
    old = {"hooks": {"Stop": [{"a": 1}]}}
    new = {"hooks": {"Stop": [{"a": 1}, {"b": [2]}], "Start": [3]}}
    assert jsontext.rewrite(json.dumps(old, indent=4), new, "\n") == json.dumps(new, indent=4)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Only a comment\n",
        'model  =  "x"   # aligned\r\n\r\n[tui]\r\nx = 1\r\n',
        'model = "x"\r\nmixed = 1\n',
        '[mcp_servers.a]\ncommand = "a"\n\n# About the tui\n[tui]\nx = 1\n\n[mcp_servers.b]\ncommand = "b"\n',
        '[mcp_servers]\na = { command = "a" }  # inline\n',
        'mcp_servers.a.command = "a"\nmodel = "x"\n',
        'note = """\n[mcp_servers.other]\n"""\n\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = "true"\n',
        "[mcp_servers]\n# None yet\n",
    ],
)
def test_toml_is_only_appended_to_and_comes_back(text):
    newline = "\r\n" if "\r" in text else "\n"
    old = tomllib.loads(text)
    new = copy.deepcopy(old)
    new.setdefault("mcp_servers", {})["curate"] = SERVER
    new.setdefault("hooks", {})["state"] = {"/home/a.b/hooks.json:stop:0:0": {"trusted_hash": "x"}}
    edited = tomltext.rewrite(text, new, newline)
    assert tomllib.loads(edited) == new
    assert edited.startswith(text)
    assert tomltext.rewrite(edited, old, newline).rstrip("\n") == text.rstrip("\n")


@pytest.mark.parametrize(
    "text",
    [
        'model = "x"\n\n# About the tui\n[tui]\nx = 1\n',
        'model = "x"\n[tui]\nx = 1\n',
        "#:schema config.json\n\n# About the tui\n[tui]\nx = 1\n",
        "[tui]\nx = 1\n",
        "tui.x = 1\n",
    ],
)
def test_a_top_level_setting_parts_no_comment_from_its_table_and_comes_back(text):
    old = tomllib.loads(text)
    edited = tomltext.rewrite(text, old | {"grace": 5}, "\n")
    assert tomllib.loads(edited) == old | {"grace": 5}
    assert edited.replace("grace = 5\n", "") == text == tomltext.rewrite(edited, old, "\n")
    assert "tui\ngrace" not in edited and edited.startswith("#:") == text.startswith("#:")


def test_an_inline_table_of_servers_is_edited_in_place():
    text = 'mcp_servers = { a = { command = "a" } }  # mine\n'
    new = {"mcp_servers": {"a": {"command": "a"}, "curate": SERVER}}
    edited = tomltext.rewrite(text, new, "\n")
    assert tomllib.loads(edited) == new
    restored = tomltext.rewrite(edited, tomllib.loads(text), "\n")
    assert restored.replace(" ", "") == text.replace(" ", "")


def test_comments_behind_a_removed_table_stay():
    ours = '\n[mcp_servers.curate]\ncommand = "curate"\nargs = [\n  "mcp",\n]\n'
    before, after = 'model = "x"\n', "\n# My profile\n[profiles.a]\nx = 1\n"
    data = tomllib.loads(before + after)
    assert tomltext.rewrite(before + ours + after, data, "\n") == before + after
