"""What every adapter provides."""

from __future__ import annotations


class Adapter:
    name: str  # That of its file. It is also the actor that the agent acts as.
    title: str
    default_role = "submitter"
    session_variable = ""  # Holds the session's id in the agent's shell.

    def home(self) -> str:
        """The folder of the agent's configuration."""
        raise NotImplementedError

    def memory_folders(self, home: str = "") -> list[str]:
        """The existing folders of its native memory, in its home or in a copy of one."""
        return []

    def erased_folders(self) -> list[str]:
        """The folders in which the agent deletes what it does not know. They need not exist."""
        return []
