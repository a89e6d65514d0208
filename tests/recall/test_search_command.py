from tests.gates.support import enact


def texts(machine, *arguments):
    return [claim["text"] for claim in machine.json("search", *arguments)]


def test_search_gives_the_promised_fields_best_first_and_nothing_pending(machine):
    enact(machine, {"text": "Never run git add -A."}, {"text": "Use git worktrees."}, {"text": "Be brief."})
    machine.submit("Always run git add -A.")
    first, second = machine.json("search", "git", "add", "-A")[:2]
    assert first.keys() >= {"id", "text", "state", "kind", "topic", "project"}
    assert (first["text"], second["text"]) == ("Never run git add -A.", "Use git worktrees.")
    assert len(texts(machine, "git", "--limit", "1")) == 1
    assert "Never run git add -A." in machine.run("search", "git add").stdout
    assert texts(machine, "") == texts(machine, '"') == []
    assert "No claim matches" in machine.run("search", "zzyzx").stdout


def test_a_superseded_claim_leads_to_its_replacement_and_shows_only_with_all(machine):
    old = machine.remember("Jobs run on Celery.")
    machine.run("supersede", "--as", "codex", old, "--claim", "Work is done by Temporal.")
    assert texts(machine, "celery") == ["Work is done by Temporal."]
    assert texts(machine, "celery", "--all") == ["Work is done by Temporal.", "Jobs run on Celery."]
