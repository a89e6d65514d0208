from curator.cache.queries import Cache
from curator.cache.records import _select, history
from curator.model.record import Entry

__all__ = ["entries", "history"]


def entries(cache: Cache, where: str, *arguments: object) -> list[Entry]:
    return list(_select(cache, where, *arguments))
