"""What a tool is, and how it is described to a model."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from mcp import types
from pydantic import BaseModel

from curator.cache.open import open_cache
from curator.errors import Refused
from curator.model.plan import Who
from curator.system.location import Store

Schema = dict[str, Any]
CWD = "A folder of the project that is meant, if not the one that the session started in."


class Caller(NamedTuple):
    store: Store
    who: Who
    cwd: str

    @property
    def role(self) -> str | None:
        return roles_of(self.store).get(self.who.actor)

    def folder(self, given: str) -> str:
        """The folder that a call is about."""
        if not os.path.isdir(folder := os.path.normpath(os.path.join(self.cwd, os.path.expanduser(given)))):
            raise Refused(f"There is no folder {folder}.", "Give the project's folder as `cwd`.")
        return folder


def roles_of(store: Store) -> dict[str, str]:
    """Read for each request, so that the owner's changes hold at once."""
    with open_cache(store) as cache:
        return cache.register("role")


class Tool(NamedTuple):
    """`arguments` checks a call, and `described` names and explains those of its fields that are offered."""

    name: str
    title: str
    description: str
    role: str
    effect: Literal["reads", "submits", "decides"]
    arguments: type[BaseModel]
    described: Mapping[str, str]
    run: Callable[[Caller, Any], dict[str, Any]]

    def listing(self) -> types.Tool:
        # No tool destroys anything: memory only gains records, and a later one can undo any decision.
        # None reaches beyond the store and its own remote. Codex asks for approval unless told both.
        hints = types.ToolAnnotations(
            read_only_hint=self.effect == "reads",
            destructive_hint=False,
            idempotent_hint=True,
            open_world_hint=False,
        )
        schema = schema_of(self.arguments, self.described)
        return types.Tool(
            name=self.name,
            title=self.title,
            description=self.description,
            input_schema=schema,
            annotations=hints,
        )


def schema_of(model: type[BaseModel], described: Mapping[str, str]) -> Schema:
    full = model.model_json_schema()
    schema = _plain(full, full.get("$defs", {}))
    fields = {name: schema["properties"][name] | {"description": words} for name, words in described.items()}
    return schema | {"properties": fields}


def _plain(schema: Schema, definitions: Schema) -> Schema:
    """Without references, titles, docstrings, nulls and empty defaults: every session pays for each word."""
    if "$ref" in schema:
        return _plain(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if {"type": "null"} in schema.get("anyOf", []):
        return _plain(schema["anyOf"][0], definitions)
    plain: Schema = {}
    for key, value in schema.items():
        if key == "properties":
            plain[key] = {name: _plain(field, definitions) for name, field in value.items()}
        elif key in ("items", "additionalProperties") and isinstance(value, dict):
            plain[key] = _plain(value, definitions)
        elif not (key in ("title", "$defs") or (key == "default" and not value)):
            plain[key] = value
    if "title" in schema and "properties" in schema:
        plain.pop("description", None)
    return plain
