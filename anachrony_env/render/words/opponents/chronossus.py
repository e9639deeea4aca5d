"""The Chronossus in words."""

from collections.abc import Iterator

from anachrony_env.config import GameConfig
from anachrony_env.game import Game
from anachrony_env.native.record import NONE
from anachrony_env.render.steps import TaskStep
from anachrony_env.render.words.opponents import chronossus_board as board
from anachrony_env.render.words.opponents.actions import challenge_count, report, traded_sets
from anachrony_env.render.words.opponents.base import Objective, OpponentWords, Rows
from anachrony_env.render.words.opponents.chronossus_challenges import CHALLENGES
from anachrony_env.render.words.terms import counted, listing, one, title
from anachrony_env.rules import names
from anachrony_env.rules.moves import ARG_OF
from anachrony_env.rules.names import Option, Phase
from anachrony_env.rules.seats import is_on
from anachrony_env.rules.solo.actions import SEAT
from anachrony_env.rules.solo.chronossus import objectives, pioneers, turns
from anachrony_env.rules.solo_names import FIRST_SLOT, FIRST_TOKEN, OBJECTIVES, TOKENS, Core
from anachrony_env.rules.vocabulary import Do

_OBJECTIVE_NAMES = {"occupied_spots": "Occupied spots", "time_travel_range": "Time Travel range"}


def _objective_name(card: int) -> str:
    return _OBJECTIVE_NAMES.get(OBJECTIVES[card]) or title(OBJECTIVES[card])


class ChronossusWords(OpponentWords):
    title = "Chronossus"
    description = (
        "The Solo rulebook's opponent for the modules too. It plays on after you pass, and wins a"
        " tie. You score Solo Objectives."
    )
    goals = "Solo Objectives"

    def level(self, config: GameConfig) -> str:
        return challenge_count(config)

    def challenges(self) -> dict[str, tuple[str, str]]:
        return CHALLENGES

    def rows(self, game: Game) -> Rows:
        state, bot = game.state, game.state.players[SEAT]
        yield "Time Travel", f"{game.box.solo.time_travel_vp[bot.time_travel]} VP"
        yield "Energy Pool", board.pool_text(game)
        if is_on(state, Option.DOOMSDAY):
            yield "Experiments", str(bot.experiments)
        if is_on(state, Option.PIONEERS):
            yield "Upgrades", f"{board.upgrades_text(game)}; {counted(bot.adventures, 'Adventure')}"
        for slot, name in enumerate(board.SLOTS):
            yield f"Slot {name}", board.space_text(game, FIRST_SLOT + slot)
        for token, place in enumerate(state.chronossus.tokens):
            loop = [board.space_text(game, space) for space in board.loop_of(game, token)]
            now, *later = loop[place:] + loop[:place]
            yield f"Token {TOKENS[token]}", f"{now}; then {'; '.join(later)}"

    def objectives(self, game: Game) -> list[Objective]:
        state, box, found = game.state, game.box, []
        for card, in_play in enumerate(state.chronossus.objectives):
            if in_play:
                count = 0 if state.phase == Phase.SETUP else objectives.progress(state, box, card)
                levels = {
                    needed: objectives.objective_vp(box, card, needed)
                    for needed in box.chronossus.objectives[card]
                    if needed
                }
                vp = objectives.objective_vp(box, card, count)
                found.append(Objective(_objective_name(card), count, vp, levels))
        return found

    def marked_eras(self, game: Game) -> list[int]:
        return [era for era, marked in enumerate(game.state.chronossus.markers, 1) if marked]

    def tell(self, step: TaskStep) -> str:
        game, task, arg = step.before, step.task, ARG_OF[step.move]
        match task.kind:
            case Do.DEAL_ACTION_TILE:
                return (
                    f"Action tile on slot {board.SLOTS[-task.amount]}: {board.tile_name(game, arg)}"
                )
            case Do.DEAL_OBJECTIVE:
                return f"Solo Objective dealt: {_objective_name(arg)}"
            case Do.DRAW_CORE if step.move != NONE:
                return f"Draws {one(board.CORES[arg])} from its pool"
            case Do.CHRONOSSUS_POWER_UP:
                cores = counted(game.state.chronossus.drawn[Core.ENERGY], "Energy Core")
                return f"Powers up, having drawn {cores}"
            case Do.CHRONOSSUS_TURN:
                return f"Rolls {arg}: {_action(step, game, arg - FIRST_TOKEN)}"
            case Do.CHRONOSSUS_MOVE if step.after.opponent_actions > game.opponent_actions:
                return f"Autoleap: {_action(step, step.after, task.what)}"
            case Do.CHRONOSSUS_ADVENTURE:
                return _adventure(step, arg)
            case Do.CHRONOSSUS_UPGRADE:
                return f"Upgrades its Exosuits to {board.upgrades_text(step.after)}"
        return ""

    def cause(self, step: TaskStep) -> str:
        game = step.before
        if step.task.kind == Do.CHRONOSSUS_MOVE:
            tile = turns.tile_on(game.state, turns.space_of(game.state, game.box, step.task.what))
            return "" if tile == NONE else f"Takes the bonus of {board.tile_name(game, tile)}"
        return "Builds for its Adventure" if step.task.kind == Do.CHRONOSSUS_BUILD else ""

    def deeds(self, step: TaskStep) -> Iterator[str]:
        old, new = step.before.state.chronossus, step.after.state.chronossus
        if (cores := new.pool[Core.ENERGY] - old.pool[Core.ENERGY]) > 0:
            yield f"adds {counted(cores, 'Energy Core')} to its pool"
        for era, (was, now) in enumerate(zip(old.markers, new.markers, strict=True), 1):
            if was != now and step.task.seat != SEAT:
                yield f"{'marks' if now else 'loses its marker on'} the Experiment of Era {era}"


def _action(step: TaskStep, standing: Game, token: int) -> str:
    """`standing` is the position in which the token is on the space that acts."""
    space = turns.space_of(standing.state, standing.box, token)
    name, tile = board.action_name(standing, space), turns.tile_on(standing.state, space)
    source = "" if tile == NONE else f"tile {board.tile_name(standing, tile)}, "
    if step.after.opponent_actions == step.before.opponent_actions:
        return f"{source}{name} needs an Exosuit and it has none left, so it passes"
    return source + report(step, name, standing.box.solo.set_vp) + _experiment(step)


def _experiment(step: TaskStep) -> str:
    """The card that it claims and the one that it marks. A replacement can be in the same Era."""
    before, after, text = step.before.state, step.after.state, ""
    cards = zip(before.doomsday.experiments, after.doomsday.experiments, strict=True)
    marked = ""
    for era, (old, new) in enumerate(cards, 1):
        if old != new:
            text = f", claiming {title(names.EXPERIMENTS[old])} from Era {era}"
        if after.chronossus.markers[era - 1] and (
            old != new or not before.chronossus.markers[era - 1]
        ):
            marked = f"; it marks {title(names.EXPERIMENTS[new])} in Era {era}"
    return text + marked


def _adventure(step: TaskStep, face: int) -> str:
    state, box = step.before.state, step.before.box
    power = state.pioneers.power + face
    taken = pioneers.hardest_met(state, box, power)
    shown = [taken] if taken != NONE else list(state.pioneers.hand)[: state.pioneers.hand_count]
    cards = listing(
        f"{title(names.ADVENTURES[card])} ({box.pioneers.adventures[card].power})" for card in shown
    )
    result = "falls short of" if taken == NONE else "succeeds at"
    return (
        f"Rolls {face} for Power {power}, and {result} {cards}{traded_sets(step, box.solo.set_vp)}"
    )
