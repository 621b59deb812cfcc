"""The `nexusgrid` command. Each module here is one subcommand, and calls it `main`.

A module imports its heavy parts inside `main`, so that `--help` answers at once.
"""

import os
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

from nexusgrid import __version__

# FastMCP, which OpenEnv imports, would read `.env` too, and die on a bad one before we could name the fault.
os.environ.setdefault("FASTMCP_ENV_FILE", os.devnull)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"nexusgrid {__version__}")
        raise typer.Exit


@app.callback()
def _nexusgrid(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")] = False,
) -> None:
    """Environments in which AI agents learn cyber defence and are measured at it."""


for _module in iter_modules(__path__):
    if not _module.name.startswith("_"):
        app.command(_module.name)(import_module(f"{__name__}.{_module.name}").main)
