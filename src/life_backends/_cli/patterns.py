"""`life patterns`."""

import click

from .._formats.catalogue import patterns


@click.command("patterns")
def command() -> None:
    """List the built-in patterns, which `life run NAME` plays."""
    for name, entry in patterns().items():
        print("{:15} {kind:11} {about:26} {found}".format(name, **entry).rstrip())
