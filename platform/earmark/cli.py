"""The `earmark` command. Each module of `earmark.commands` holds one subcommand."""

import atexit
import gc
import importlib
import keyword
import pkgutil
from typing import Any

import click

from earmark import commands
from earmark_analysis.errors import InputError


class BadInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    """Commands import what they need when they run, so that --help does not wait for it."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = pkgutil.iter_modules(commands.__path__)
        return [found.name.rstrip("_").replace("_", "-") for found in modules]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        name = cmd_name.replace("-", "_") + "_" * keyword.iskeyword(cmd_name)
        command: click.Command = getattr(importlib.import_module(f"earmark.commands.{name}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise BadInput(str(error)) from None
        except OSError as error:
            if error.filename is None:
                raise
            raise BadInput(f"{error.filename}: {error.strerror}.") from None


@click.group(cls=Commands)
@click.version_option(package_name="earmark")
def main() -> None:
    """Listening tests, from a folder of audio to a report fit for a paper."""
    # At its default, the collector keeps searching imports and answers that are not garbage.
    gc.set_threshold(50_000)
    # Nor need it take them apart one by one at the end, which the user would wait for.
    atexit.register(gc.freeze)
