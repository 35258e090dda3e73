"""The `agq` command."""

import click

from agq_site.commands.cluster import cluster
from agq_site.commands.inspect import inspect
from agq_site.commands.patterns import patterns
from agq_site.commands.peculiar import peculiar
from agq_site.commands.predict import predict
from agq_site.commands.rules import rules
from agq_site.commands.serve import serve
from agq_site.commands.simulate import simulate
from agq_site.commands.survey import survey
from agq_site.commands.upkeep import backup, restore, verify
from agq_site.commands.users import token, user

OF_AN_INSTALL = [serve, user, token, backup, restore, verify]
ON_FILES = [inspect, simulate, predict, cluster, peculiar, rules, patterns, survey]


@click.group(commands=[*OF_AN_INSTALL, *ON_FILES])
@click.version_option(package_name="agq")
def main() -> None:
    """Label a whole table from a few dozen answers. State lives in $AGQ_HOME, by default ~/.agq."""
