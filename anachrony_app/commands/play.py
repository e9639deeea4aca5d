"""`anachrony play`: a solo game or one against any agents, in a browser or a terminal."""

import threading
import webbrowser
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from anachrony_app.commands import options
from anachrony_app.commands.groups import with_groups
from anachrony_app.commands.options import option
from anachrony_app.packages import require_ours

Opponents = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[OPPONENT]...",
        help="A name such as mcts, a checkpoint, module:Class, file.py:Class, or human to "
        "share the screen.",
    ),
]


@with_groups(without=("varied",))
def play(
    opponents: Opponents = None,
    players: Annotated[
        int | None, option("--players", "By default, you and the opponents.")
    ] = None,
    seat: Annotated[int | None, option("--seat", "Your seat, from 0.")] = None,
    name: Annotated[str, option("--name", "Your name on the table and in the record.")] = "",
    seed: Annotated[int | None, option("--seed", "By default, a fresh one.")] = None,
    *,
    game: options.GameOptions,
    hint: Annotated[str | None, option("--hint", "The agent that gives hints.", "AGENT")] = None,
    save: Annotated[Path | None, option("--save", "The game's record.", "FILE")] = None,
    new: Annotated[bool, option("--new", "Start again. The saved game is kept.")] = False,
    terminal: Annotated[bool, option("--terminal", "Play here, with no browser.")] = False,
    port: Annotated[int | None, option("--port", "0 is any free one.", min=0, max=65535)] = None,
    no_browser: Annotated[bool, option("--no-browser", "Only print the address.")] = False,
) -> None:
    """Play solo or against any agents. The saved game resumes if it fits the options."""
    require_ours("agents")
    from anachrony_app.table.controller import GameController
    from anachrony_app.table.players import AvailableAgents, is_human
    from anachrony_app.table.requested import RequestedGame
    from anachrony_app.table.save import locked
    from anachrony_app.table.terminal import run_in_terminal
    from anachrony_env import ConfigError, GameConfig

    opponents = opponents or []
    count = 1 + len(opponents) if players is None else players
    config = game.config(count)
    if config.is_drawn:
        raise ConfigError("a table needs one box, and one Path or 'any' for each player")
    has_default_config = players is None and config == GameConfig(count)
    requested = RequestedGame(config, has_default_config, opponents, seat, name, seed)
    available = AvailableAgents([spec for spec in opponents if not is_human(spec)], hint)
    with ExitStack() as held:
        # Whatever can fail comes before the save is touched.
        if not terminal:
            from anachrony_app.table import server

            listener = held.enter_context(server.listen(port))
        controller = GameController(available, held.enter_context(locked(save)))
        notice = requested.set_up(controller, new, has_form=not terminal)
        if notice:
            typer.echo(notice, err=True)
        if terminal:
            return run_in_terminal(controller)
        components = config.printed if config.components else None
        web = server.server_for(server.create_app(controller, components, notice), listener)
        address = f"http://{server.LOOPBACK}:{listener.getsockname()[1]}/"
        typer.echo(f"The table is at {address} and saves to {controller.file}. Ctrl-C closes it.")
        if not no_browser:
            # A text browser does not return until it is closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        return web.serve_forever()
