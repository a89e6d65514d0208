"""What hooks need of `typing`, whose import would add a quarter to Python's own start-up."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
else:
    Any = object

__all__ = ["TYPE_CHECKING", "Any"]
