"""What the model curator would ask the user. Each question waits in the inbox, and is put once."""

import os

from curator.model.text import one_line
from curator.system.files import read_state, write_state
from curator.system.location import Store

_FILE = "questions.json"


def questions(store: Store) -> dict[str, str]:
    """By the id of the submission or draft that each is about."""
    return {subject: one_line(str(text)) for subject, text in read_state(store.machine.path(_FILE)).items()}


def keep_questions(store: Store, open_questions: dict[str, str]) -> None:
    """These replace the earlier ones. Only `review --auto` calls it, under its lock."""
    if open_questions:
        write_state(store.machine.path(_FILE), open_questions)
    elif os.path.exists(store.machine.path(_FILE)):
        os.unlink(store.machine.path(_FILE))
