import sys
from pathlib import Path

import click

from curator.cli.common import curate_command, json_wanted, result, say
from curator.model.text import counted
from curator.system.location import Store


@curate_command("export")
@click.option(
    "--format",
    "form",
    type=click.Choice(["json", "markdown", "codex"], case_sensitive=False),
    help="Default: markdown if the output ends in .md, else json.",
)
@click.option("--output", "-o", type=click.Path(path_type=Path), help="A file; for codex, a folder.")
@click.option("--all", "include_retired", is_flag=True, help="Also superseded and archived claims.")
def command(store: Store, form: str | None, output: Path | None, include_retired: bool) -> None:
    """Write memory out as JSON or Markdown, or for Codex.

    JSON and Markdown go to standard output unless --output is given. `codex` writes an extension folder
    that Codex folds into its native memory; run it again to bring that up to date. A file that is not an
    earlier export is never overwritten.

    \b
    curate export --format markdown --output memory.md
    curate export --format codex
    """
    from curator.publish import export

    if form == "codex":
        if include_retired:
            raise click.UsageError("Codex gets current claims only, so --all does not go with it.")
        written = export.write_codex_extension(store, output)
        result(written._asdict())
        say(f"Exported {counted(written.claims, 'claim')} for Codex to {written.folder}.")
        say(f"{counted(len(written.paths), 'file')} written, {len(written.removed)} removed.")
        return
    claims = export.exported_claims(store, include_retired=include_retired)
    is_markdown = form == "markdown" or (not form and output is not None and output.suffix == ".md")
    pieces = export.as_markdown(claims) if is_markdown else export.as_json(claims)
    if output and str(output) != "-":
        export.write_file(store, output, pieces)
        result({"claims": len(claims), "paths": [str(output)]})
        say(f"Exported {counted(len(claims), 'claim')} to {output}.")
    elif is_markdown and json_wanted():
        result({"claims": len(claims), "markdown": "".join(pieces)})
    else:
        sys.stdout.writelines(pieces)
