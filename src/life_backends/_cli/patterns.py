import click

from .._formats.catalogue import classics


@click.command("patterns")
def command() -> None:
    """List the built-in patterns, which `life run NAME` plays."""
    for name, classic in classics().items():
        print(f"{name:15} {classic.kind:11} {classic.about:26} {classic.found}".rstrip())
