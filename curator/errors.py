"""The failures that a user can act on. Each kind has its exit code."""


class CurateError(Exception):
    """What went wrong and where (`message`), and the next step (`hint`)."""

    exit_code = 1
    kind = "refused"

    def __init__(self, message: str, hint: str = "", **details: object) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.details = details

    def __str__(self) -> str:
        return f"{self.message}\n{self.hint}" if self.hint else self.message


class Refused(CurateError):
    """Bad input, a secret, the wrong role, or damage."""


class Conflict(CurateError):
    """Someone else got there first: the lease is held, the topic changed or the key is taken."""

    exit_code = 3
    kind = "conflict"


class Unavailable(CurateError):
    """The store or its remote cannot be used right now."""

    exit_code = 4
    kind = "unavailable"
