"""The `anachrony` command: its list of commands, and how it reports errors.

A command is a plain function in its own module. It imports what is slow to load inside its body,
so that `--help` stays quick.
"""

import io
import math
import signal
import sys
import threading
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from anachrony_app.commands.compile import compile_ahead

INTERRUPTED = 130
EXTRAS = {
    package: extra
    for extra, packages in {
        "train": ("matplotlib", "sb3_contrib", "stable_baselines3", "tensorboard", "torch"),
        "ray": ("ray",),
        "optuna": ("optuna",),
        "openspiel": ("open_spiel", "pyspiel"),
        "tianshou": ("tianshou",),
        "torchrl": ("tensordict", "torchrl"),
        "render": ("font_roboto", "pygame", "resvg_py"),
        "ui": ("flask", "werkzeug"),
    }.items()
    for package in packages
}
"""The extra that installs each optional package."""

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def overview(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """An unofficial reinforcement-learning environment for the board game Anachrony."""
    if version:
        from anachrony_env import __version__

        typer.echo(f"anachrony {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())


app.command("compile")(compile_ahead)
for _name in (
    "play",
    "replay",
    "review",
    "train",
    "exploit",
    "solo",
    "arena",
    "study",
    "merge",
    "export",
    "soak",
    "components",
):
    app.command()(getattr(import_module(f"anachrony_app.commands.{_name}"), _name))


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command and exit. Bad input gives one line on stderr, never a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # As on stderr, a letter that the encoding lacks is escaped, so it cannot lose a result.
        sys.stdout.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings(), _sigterm_as_ctrl_c():
        warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
        try:
            # Outside standalone mode, Typer returns the exit status and turns Ctrl-C into 130.
            status = app(arguments, prog_name="anachrony", standalone_mode=False)
        except (KeyboardInterrupt, typer.Abort):
            status = INTERRUPTED
        except Exception as error:
            if (message := _explanation(error)) is None:
                raise
            _say(f"error: {message}")
            status = error.exit_code if isinstance(error, typer.TyperException) else 1
    if status == INTERRUPTED:
        _say("interrupted")
    sys.exit(status if isinstance(status, int) else 0)


@contextmanager
def _sigterm_as_ctrl_c() -> Iterator[None]:
    """A job scheduler stops a command by SIGTERM, and finished work must be saved then too."""
    latest = -math.inf

    def interrupt(*_: object) -> None:
        nonlocal latest
        before, latest = latest, time.monotonic()
        # `timeout` sends it twice at once, and the second must not cut the saving short.
        if latest - before > 1:
            raise KeyboardInterrupt

    if threading.current_thread() is not threading.main_thread():  # only that one gets signals
        yield
        return
    usual = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)


def _explanation(error: Exception) -> str | None:
    """What to tell the user, or None for a bug, which keeps its traceback."""
    if isinstance(error, typer.TyperException):
        return error.format_message()
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    if isinstance(error, MemoryError):
        return f"out of memory. {error}"
    if isinstance(error, ModuleNotFoundError):
        package = (error.name or "").partition(".")[0]
        if extra := EXTRAS.get(package):
            return f"this needs {package}; install it with: pip install 'anachrony[{extra}]'"
        return None
    from anachrony_env.errors import AnachronyError

    return str(error) if isinstance(error, AnachronyError) else None


def _say(message: str) -> None:
    print("anachrony:", *message.split(), file=sys.stderr)
