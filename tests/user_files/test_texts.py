"""Editing JSON and TOML in place."""

import copy
import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curator.user_files.config_file import Config, rewrite_json, rewrite_toml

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
    assert json.loads(rewrite_json(json.dumps(old, indent=indent), new, "\n")) == new


@pytest.mark.parametrize("indent", [None, 4, "\t"])
@pytest.mark.parametrize(("newline", "ending"), [("\n", ""), ("\n", "\n"), ("\r\n", "\r\n")])
def test_json_keeps_its_indent_and_line_ends(indent, newline, ending):
    old, new = (
        json.dumps(data, indent=indent, ensure_ascii=False).replace("\n", newline) + ending
        for data in ({"allow": ["é"]}, {"allow": ["é"], "server": SERVER})
    )
    assert rewrite_json(old, json.loads(new), newline) == new


def test_half_a_surrogate_pair_stays_an_escape():
    assert rewrite_json('{"a": "\\ud83d"}', {"a": "\ud83d", "b": 1}, "\n") == '{"a": "\\ud83d", "b": 1}'


def test_json_that_lost_our_entry_says_the_same_as_the_original_in_any_layout():
    original = Config(Path("settings.json"), b'{ "n":1.50e3 ,\n\n"allow": [ "\\u00e9" ] }')
    edited = Config(original.path, rewrite_json(original.text, original.data | {"ours": 1}, "\n").encode())
    assert not edited.says_the_same(original)
    del edited.data["ours"]
    assert edited.says_the_same(original)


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
    edited = rewrite_toml(text, new, newline)
    assert tomllib.loads(edited) == new
    assert edited.startswith(text)
    assert rewrite_toml(edited, old, newline).rstrip("\n") == text.rstrip("\n")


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
    edited = rewrite_toml(text, old | {"grace": 5}, "\n")
    assert tomllib.loads(edited) == old | {"grace": 5}
    assert edited.replace("grace = 5\n", "") == text == rewrite_toml(edited, old, "\n")
    assert "tui\ngrace" not in edited
    assert edited.startswith("#:") == text.startswith("#:")


def test_an_inline_table_of_servers_is_edited_in_place():
    text = 'mcp_servers = { a = { command = "a" } }  # mine\n'
    new = {"mcp_servers": {"a": {"command": "a"}, "curate": SERVER}}
    edited = rewrite_toml(text, new, "\n")
    assert tomllib.loads(edited) == new
    restored = rewrite_toml(edited, tomllib.loads(text), "\n")
    assert restored.replace(" ", "") == text.replace(" ", "")


def test_comments_behind_a_removed_table_stay():
    ours = '\n[mcp_servers.curate]\ncommand = "curate"\nargs = [\n  "mcp",\n]\n'
    before, after = 'model = "x"\n', "\n# My profile\n[profiles.a]\nx = 1\n"
    data = tomllib.loads(before + after)
    assert rewrite_toml(before + ours + after, data, "\n") == before + after
