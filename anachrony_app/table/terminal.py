"""The same game in a terminal: the table as text, and numbered moves."""

from contextlib import ExitStack, suppress

import typer
from rich.console import Console

from anachrony_app.table.controller import GameController
from anachrony_app.table.snapshot import TableSnapshot
from anachrony_env import AnachronyError, Game
from anachrony_env.io.spelling import lookup
from anachrony_env.render import facts, table_text, words
from anachrony_env.render.words.ending import ending, era_warning

COMMANDS = ("hint", "undo", "table", "log", "help", "quit")
HELP = "Type a move's number, ?NUMBER for its card, or one of: " + ", ".join(COMMANDS)
_ERASE_SCROLLBACK = "\x1b[3J"


def run_in_terminal(controller: GameController) -> None:
    """Play until the game ends or the player quits. Either way the game is saved."""
    last_viewer, shown = None, 0
    told: set[str] = set()
    with suppress(EOFError):  # Quitting ends the input too.
        while True:
            controller.let_agents_play()
            snapshot = controller.current
            with ExitStack() as turn:
                if snapshot.needs_cover:
                    if not _uncover(controller):
                        continue
                    # The hand and the typed choice leave the screen, however the turn ends.
                    turn.callback(_clear_screen)
                _show_table(snapshot)
                is_same_viewer = last_viewer == snapshot.viewer
                _show_log(snapshot, shown if is_same_viewer else snapshot.first_unseen)
                for caveat in controller.caveats:
                    if caveat not in told:
                        told.add(caveat)
                        typer.echo(f"\n{caveat}")
                if snapshot.game.is_over:
                    break
                _take_turn(controller)
            last_viewer = snapshot.viewer
            shown = min(len(snapshot.record.moves), len(controller.current.record.moves))
    if controller.current.game.is_over:
        result = [*ending(controller.current.game), facts.prompt(controller.current.game)]
        typer.echo("\n" + "\n".join(result) + f". The record is in {controller.file}")
        typer.echo("Give that file to anachrony review, to see your mistakes and your luck.")
    else:
        typer.echo(f"\nSaved in {controller.file}. The same command resumes it.")


def _uncover(controller: GameController) -> bool:
    """Wait for a word that no held key and no repeated move types. False after an undo."""
    snapshot = controller.current
    typer.echo(f"\nPass the keyboard to {snapshot.viewer_name}. What comes next is secret.")
    while True:
        match input("Type show to go on, or undo or quit: ").strip().lower():
            case "show" | "s":
                return True
            case "undo" | "u" if snapshot.earlier:
                controller.undo()
                return False
            case "quit" | "q":
                raise EOFError


def _clear_screen() -> None:
    console = Console()
    console.clear()
    if console.is_terminal:
        console.file.write(_ERASE_SCROLLBACK)
        console.file.flush()


def _show_table(snapshot: TableSnapshot) -> None:
    typer.echo(f"\n{table_text(snapshot.game, snapshot.viewer, snapshot.names)}")


def _show_log(snapshot: TableSnapshot, start: int) -> None:
    heading = ""
    for line in snapshot.lines_from(start):
        if line.heading != heading:
            heading = line.heading
            typer.echo(f"\nLog of {heading}")
        typer.echo("\n".join([f"  {line}", *(f"    > {change}" for change in line.changes)]))


def _show_moves(game: Game) -> list[int]:
    typer.echo("\n" + ". ".join(filter(None, [era_warning(game), facts.prompt(game)])))
    listed: list[int] = []
    for place, moves in words.grouped_moves(game).items():
        typer.echo(f"  {place}")
        for move in moves:
            listed.append(move)
            typer.echo(f"  {len(listed):>4}  {words.move_text(game, move)}")
    typer.echo(HELP)
    return listed


def _take_turn(controller: GameController) -> None:
    """Ask until the game changes."""
    snapshot = controller.current
    listed = _show_moves(snapshot.game)
    while controller.current is snapshot:
        answer = input("> ").strip()
        try:
            _handle_answer(controller, answer, listed)
        except AnachronyError as error:
            typer.echo(str(error))


def _handle_answer(controller: GameController, answer: str, listed: list[int]) -> None:
    snapshot, game = controller.current, controller.current.game
    if (number := answer.removeprefix("?").strip()).isdecimal():
        if len(number) > 4 or not 1 <= int(number) <= len(listed):
            raise AnachronyError(f"the moves are numbered from 1 to {len(listed)}")
        move = listed[int(number) - 1]
        if answer.startswith("?"):
            typer.echo(words.move_help(game, move) or words.move_text(game, move))
        else:
            controller.play(game.action_name(move))
        return
    initials = {command[0]: command for command in reversed(COMMANDS)} | {"": "help", "?": "help"}
    names = [*COMMANDS, *map(game.action_name, listed)]
    match initials.get(answer.lower()) or lookup("move or command", answer, names):
        case "quit":
            raise EOFError
        case "help":
            _show_moves(game)
        case "table":
            _show_table(snapshot)
        case "log":
            _show_log(snapshot, 0)
        case "undo":
            controller.undo()
        case "hint":
            hint = controller.hint()
            typer.echo(f"Hint from {hint.adviser}, best first. {hint.meaning}".rstrip())
            for caveat in hint.caveats:
                typer.echo(caveat)
            for move, value in hint.moves.items():
                place = listed.index(move) + 1
                typer.echo(f"  {place:>4}  {value:>9}  {words.move_text(game, move)}")
        case name:
            controller.play(name)
