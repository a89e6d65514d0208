import time

from tests.support import commit_files


def test_the_store_packs_itself(machine, tmp_path):
    # Stands in for a few hundred decisions.
    machine.git("worktree", "add", "--quiet", "-b", "filler", tmp_path / "filler")
    commit_files(tmp_path / "filler", {f"{number}.txt": str(number) for number in range(2500)})
    assert not list(machine.path.glob(".git/objects/pack/*.pack"))
    machine.submit("One more.")
    deadline = time.monotonic() + 30
    while list(machine.path.glob(".git/objects/17/*")) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not list(machine.path.glob(".git/objects/17/*"))
    machine.assert_sound()
