"""`life patterns`."""

import click

from .._formats.catalogue import built_in_patterns


@click.command("patterns")
def command() -> None:
    """List the built-in patterns, which `life run NAME` plays."""
    for name, built_in in built_in_patterns().items():
        print(f"{name:15} {built_in.kind:11} {built_in.about:26} {built_in.found}".rstrip())
