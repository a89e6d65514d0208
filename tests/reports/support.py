"""Drafts and questions, as capture and the model curator leave them."""

from curator.curation.questions import keep_questions
from curator.submit.drafts_file import keep, read_drafts
from tests.support import PROJECT


def capture(machine, words):
    keep(machine.store, [words], project=PROJECT, cwd=str(machine.cwd), agent="claude", session="one")
    return next(draft.id for draft in read_drafts(machine.store).values() if draft.words == words)


def ask(machine, questions):
    keep_questions(machine.store, questions)
