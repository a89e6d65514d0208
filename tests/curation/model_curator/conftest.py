import json
import shlex

import pytest


class Model:
    """A shell command that keeps each prompt and prints a reply that the test has set."""

    def __init__(self, machine, folder):
        self._machine, self._prompts, self._reply = machine, folder / "prompts", folder / "reply"
        self._prompts.touch()
        self.runs("")

    def runs(self, script):
        """This script runs before the reply is printed."""
        line = f"cat >> {self._prompts}; printf '\\0' >> {self._prompts}; {script}\ncat {self._reply}"
        self._machine.run("config", "auto_command", shlex.join(["sh", "-c", line]))

    def replies(self, *moves, text=None):
        self._reply.write_text(json.dumps({"plan": moves}) if text is None else text)

    def decides(self, *moves, only=None, exit_code=0, text=None):
        """Runs `review --auto` with this reply, and returns its one result."""
        self.replies(*moves, text=text)
        arguments = ["--auto", "--as", "codex", *([only] if only else [])]
        [result] = self._machine.json("review", *arguments, exit_code=exit_code)
        return result

    @property
    def cases(self):
        prompts = self._prompts.read_text().split("\0")[:-1]
        return [json.loads(prompt.partition("The case:")[2]) for prompt in prompts]


@pytest.fixture
def model(machine, tmp_path):
    return Model(machine, tmp_path)
