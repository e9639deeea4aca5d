"""The same game in a terminal: the table as text, and numbered moves."""

from contextlib import suppress

import typer
from rich.console import Console

from anachrony_app.table.host import Host
from anachrony_app.table.match import Match
from anachrony_env import AnachronyError, Game
from anachrony_env.io.spelling import lookup
from anachrony_env.render import facts, table_text, words

COMMANDS = ("hint", "undo", "table", "log", "help", "quit")
HELP = "Type a move's number, ?NUMBER for its card, or one of: " + ", ".join(COMMANDS)


def run_in_terminal(host: Host) -> None:
    """Until the game ends, or the player quits. Either way it is saved."""
    looking, told = None, 0
    with suppress(EOFError):
        while True:
            host.let_agents_play()
            match = host.current
            if match.needs_handover(looking) or _shows_secrets_of_another(match, looking):
                Console().clear()
                input(f"Pass the keyboard to {_who(match)}, then press Enter. ")
            _show_table(match)
            _show_log(match, told if looking == match.viewer else match.first_unseen)
            looking, told = match.viewer, len(match.record.moves)
            if match.game.is_over or not _take_turn(host):
                break
            told = min(told, len(host.current.record.moves))
    if host.current.game.is_over:
        typer.echo(f"\n{facts.prompt(host.current.game)}. The record is in {host.file}")
    else:
        typer.echo(f"\nSaved in {host.file}. The same command resumes it.")


def _shows_secrets_of_another(match: Match, looking: int | None) -> bool:
    """Unlike a page, a terminal still shows what the last person typed, such as a sealed Warp."""
    return looking is not None and looking != match.viewer and match.holds_secrets(looking)


def _who(match: Match) -> str:
    return f"{words.seat_name(match.game.state, match.viewer)} ({match.names[match.viewer]})"


def _show_table(match: Match) -> None:
    typer.echo(f"\n{table_text(match.game, match.viewer, match.names)}")


def _show_log(match: Match, start: int) -> None:
    heading = ""
    for entry in match.logs[match.viewer][start:]:
        if entry.heading != heading:
            heading = entry.heading
            typer.echo(f"\nLog of {heading}")
        typer.echo("\n".join([f"  {entry}", *(f"    > {change}" for change in entry.changes)]))


def _show_moves(game: Game) -> list[int]:
    typer.echo(f"\n{facts.prompt(game)}")
    listed: list[int] = []
    for place, moves in words.grouped_moves(game).items():
        typer.echo(f"  {place}")
        for move in moves:
            listed.append(move)
            typer.echo(f"  {len(listed):>4}  {words.move_text(game, move)}")
    typer.echo(HELP)
    return listed


def _take_turn(host: Host) -> bool:
    """Ask until the game changes. False if the player quits."""
    match = host.current
    listed = _show_moves(match.game)
    while host.current is match:
        answer = input("> ").strip()
        try:
            if not _obey(host, answer, listed):
                return False
        except AnachronyError as error:
            typer.echo(str(error))
    return True


def _obey(host: Host, answer: str, listed: list[int]) -> bool:
    match, game = host.current, host.current.game
    if (number := answer.removeprefix("?").strip()).isdecimal():
        if len(number) > 4 or not 1 <= int(number) <= len(listed):
            raise AnachronyError(f"the moves are numbered from 1 to {len(listed)}")
        move = listed[int(number) - 1]
        if answer.startswith("?"):
            typer.echo(words.move_help(game, move) or words.move_text(game, move))
        else:
            host.play(game.action_name(move))
        return True
    initials = {command[0]: command for command in reversed(COMMANDS)} | {"": "help", "?": "help"}
    names = [*COMMANDS, *map(game.action_name, listed)]
    match initials.get(answer.lower()) or lookup("move or command", answer, names):
        case "quit":
            return False
        case "help":
            _show_moves(game)
        case "table":
            _show_table(match)
        case "log":
            _show_log(match, 0)
        case "undo":
            host.undo()
        case "hint":
            hint = host.hint()
            typer.echo(f"Hint from {hint.adviser}, best first")
            for move, value in hint.moves.items():
                place = listed.index(move) + 1
                typer.echo(f"  {place:>4}  {value:>9}  {words.move_text(game, move)}")
        case name:
            host.play(name)
    return True
