"""The `agq` command."""

import click

from agq_site.commands.cluster import cluster
from agq_site.commands.inspect import inspect
from agq_site.commands.serve import serve
from agq_site.commands.upkeep import backup, restore, verify
from agq_site.commands.users import token, user


@click.group(commands=[serve, user, token, backup, restore, verify, inspect, cluster])
@click.version_option(package_name="agq")
def main() -> None:
    """Label a whole table from a few dozen answers. State lives in $AGQ_HOME, by default ~/.agq."""
