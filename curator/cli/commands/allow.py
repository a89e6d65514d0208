import click

from curator.cli.common import curate_command
from curator.cli.deciding import Decider, decision_options, read_argument
from curator.errors import Refused


@curate_command("allow")
@decision_options
@click.argument("path", metavar="FILE", type=click.Path(readable=False, allow_dash=True))
@click.option("--line", type=int, metavar="N", help="The finding's line, if the file has several.")
@click.option("--reason", required=True, metavar="TEXT", help="Why it is no secret.")
def command(decider: Decider, path: str, line: int | None, reason: str) -> None:
    """Overrule one secret finding, on the record.

    For the owner. That exact value then passes on every machine; the record holds only its hash.
    FILE may be `-` for standard input.

    \b
    curate allow --as owner finding.md --line 12 --reason "The vendor's public test key."
    """
    from curator.cache.open import open_cache
    from validator import validate
    from validator.problems import Invalid

    try:
        data = read_argument(path)
    except Invalid as invalid:
        raise Refused(f"{path}: {invalid.problems[0].message}") from None
    with open_cache(decider.store) as cache:
        allowed = cache.register("allow")
    found = [each for each in validate(data).problems if each.fingerprint and line in (None, each.line)]
    standing = [each for each in found if each.fingerprint not in allowed]
    if not found:
        raise Refused(f"{path} has no secret finding" + (f" on line {line}." if line else "."))
    if line is None and len({each.fingerprint for each in standing}) > 1:
        listed = "".join(f"\n  {each}" for each in standing)
        raise Refused(f"{path} has several findings:{listed}", "Name one with --line.")
    decider.step("allow", fingerprints=[each.fingerprint for each in (standing or found)[:1]], reason=reason)
