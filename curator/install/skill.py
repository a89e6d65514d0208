"""The skill that teaches an agent to submit and curate."""

from __future__ import annotations

from curator.errors import Refused
from curator.system.files import packaged, read_text
from curator.user_files.configs import Config

_MARK = "<!-- Installed by curate"


def skill_text() -> str:
    return read_text(packaged("hooks", "skill", "SKILL.md"))


def is_ours(config: Config) -> bool:
    return _MARK in (config.text or "")


def is_up_to_date(config: Config) -> bool:
    return (config.text or "").splitlines() == skill_text().splitlines()


def add_skill(config: Config) -> None:
    if config.text and not is_ours(config):
        raise Refused(
            f"{config.path} is a skill of your own.", "Rename its folder, and run the command again."
        )
    if not is_up_to_date(config):
        config.changes.append("update the skill" if config.text else "add the skill")
        config.text = skill_text()


def remove_skill(config: Config) -> None:
    if is_ours(config):
        config.changes.append("remove the skill")
        config.text = None
