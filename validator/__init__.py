"""Text in, a submission or its problems out. Knows neither git nor the store.

Each name is imported on first use, so that hooks can load `validator.secrets` without pydantic or YAML.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from validator.submission.checks import Report, validate
    from validator.submission.input_text import read_file, read_stream
    from validator.submission.submission_file import compose, frontmatter, parse, stamp

__all__ = ["Report", "compose", "frontmatter", "parse", "read_file", "read_stream", "stamp", "validate"]

_MODULES = {
    "Report": "checks",
    "compose": "submission_file",
    "frontmatter": "submission_file",
    "parse": "submission_file",
    "read_file": "input_text",
    "read_stream": "input_text",
    "stamp": "submission_file",
    "validate": "checks",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"{__name__}.submission.{_MODULES[name]}"), name)
