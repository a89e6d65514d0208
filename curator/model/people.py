"""A person is a git e-mail address. Hooks load this module."""

from collections.abc import Iterable, Mapping

ANONYMOUS = "anonymous@localhost"  # Whoever has given git no identity, on any machine.


def address_of(identity: str) -> str:
    """The person in `Name <address>`. Where git has no identity, curate signs as `curate <curate@HOST>`."""
    address = identity.rpartition("<")[2].removesuffix(">").strip().lower()
    return ANONYMOUS if not address or identity.startswith("curate <curate@") else address


def someone_on(host: str) -> str:
    """Stands for the unknown person who used this host."""
    return f"someone@{host.lower()}"


def addresses_of(person: str, host: str, registers: Iterable[Mapping[str, str]]) -> list[str]:
    """All addresses of the person at this host, going by each store's aliases."""
    addresses = {person, someone_on(host)}
    for aliases in registers:
        addresses |= {aliases[each] for each in addresses & aliases.keys()}
        addresses |= {alias for alias, address in aliases.items() if address in addresses}
    return sorted(addresses)
