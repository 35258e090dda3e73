"""agq predict: apply a model file to a table."""

import sys
from pathlib import Path

import click


@click.command()
@click.argument("model", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def predict(model: Path, file: Path) -> None:
    """x"""
