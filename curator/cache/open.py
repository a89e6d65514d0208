"""Opens memory for reading. Takes no lock, and needs no write access. Hooks load this module."""

from curator.cache.queries import Cache, open_as_it_is
from curator.model.roles import require_role
from curator.system.location import Store


def open_cache(store: Store) -> Cache:
    """Memory as of the store's present commit."""
    head = store.head()
    if cache := open_as_it_is(store):
        if cache.commit == head:
            return cache
        cache.close()
    from curator.cache.catch_up import open_caught_up

    return open_caught_up(store)


def require_actor(store: Store, actor: str, role: str) -> None:
    with open_cache(store) as cache:
        require_role(cache.roles, actor, role)
