"""The names, signatures and flags that each release offered.

`interface-RELEASE.json` is what `python -m tests.release.interface RELEASE` printed there.
"""

import contextlib
import inspect
import io
import re
import runpy
import sys
from functools import reduce
from importlib import import_module
from unittest import mock

from tests.release.digests import as_json

# `Name()` is called by users, so its signature counts. A bare name only has to exist.
FIRST_NAMES = {
    "anachrony_env": """
        ACTION_NAMES CHANCE ENCODING_VERSION NOBODY __version__ AnachronyError ComponentError
        ConfigError IllegalActionError PositionError StandInWarning Step
        action_id() action_name() env() layout() parallel_env() raw_env()
        GameConfig() GameConfig.from_dict() GameConfig.to_dict() GameConfig.replace()
        Game() Game.action_mask() Game.action_name() Game.chance_outcomes() Game.clone()
        Game.determinize() Game.from_json() Game.legal_actions() Game.load() Game.observe()
        Game.rewards() Game.sample_chance() Game.save() Game.score_sheet() Game.scores()
        Game.step() Game.to_json() Game.winners()
        BatchEnv() BatchEnv.close() BatchEnv.game() BatchEnv.observe() BatchEnv.random_actions()
        BatchEnv.reset() BatchEnv.restart() BatchEnv.step()
    """,
    "anachrony_env.adapters.masks": "MaskInObservation()",
    "anachrony_env.adapters.open_spiel": "",
    "anachrony_env.adapters.sb3": """
        AnachronyVecEnv() AnachronyVecEnv.action_masks() AnachronyVecEnv.set_opponents()
    """,
    "anachrony_env.records": """
        RecordError GameRecord GameRecord.from_actions() GameRecord.last_position()
        GameRecord.load() GameRecord.replay() GameRecord.resume() GameRecord.save()
    """,
    "anachrony_env.render": "table_pixels() table_png() table_svg() table_text()",
    "anachrony_env.render.log": "entries() log_text()",
    "anachrony_env.render.replay": "replay_html()",
    "anachrony_env.render.words": """
        decision_text() grouped_moves() move_help() move_place() move_text()
    """,
    "agents": """
        NAMES Bot arena() export() load() solo() study()
        Agent() Agent.act() Agent.act_batch() Agent.action_values() Agent.check()
        Agent.win_chances() Agent.with_seed()
    """,
    "agents.cluster": "connect() Cluster.map()",
    "agents.measuring": """
        Estimate Failure FailureWarning GameResult Interrupted SeatResult UnfinishedError
        arena() export() solo() study() Dataset()
        Results Results.difference() Results.load() Results.mean_score()
        Results.milliseconds_per_move() Results.ratings() Results.save() Results.save_csv()
        Results.save_html() Results.win_rate()
    """,
    "agents.policy": "PolicyAgent()",
    "agents.sb3": "SB3Agent()",
    "training": "RunConfig load_config() train()",
}
ADDED_NAMES = {
    "anachrony_env": """
        SCORE_LINES Branches Layout Layout.entity() Layout.field() Layout.view() Step.finished
        action_table() card_table() GameConfig.possible_challenges
        GameLog() GameLog.add() GameLog.lines() GameLog.tell()
        Game.key() Game.opponent_actions Game.win_shares()
        BatchEnv.afterstates() BatchEnv.by_config() BatchEnv.determinize() BatchEnv.expand()
        BatchEnv.from_games() BatchEnv.keys() BatchEnv.last_games() BatchEnv.paths() BatchEnv.put()
        BatchEnv.restore() BatchEnv.rewards() BatchEnv.score_sheets() BatchEnv.scores()
        BatchEnv.snapshot() BatchEnv.take() BatchEnv.configs BatchEnv.seat_counts BatchEnv.seats
    """,
    "anachrony_env.adapters.levels": "Levels()",
    "anachrony_env.adapters.sb3": "LevelsExtractor()",
    "agents": """
        Evaluator ReplyWarning SearchResult ladder() AfterstateAgent() EvaluatorAgent()
        ModuleEvaluator() TextAgent() TextAgent.failures TextAgent.receive_log()
        TreeSearch() TreeSearch.search()
    """,
    "agents.checkpoint": "Checkpoint.of_module() Checkpoint.save()",
    "agents.datasets.rows": "ShuffledRows()",
    "agents.measuring": """
        BatchWarning ladder() Results.anchored_ratings() Results.mean_margin()
        Results.opponent_actions_per_era() Results.to_latex() Results.to_markdown()
    """,
    "agents.sb3": "save()",
    "training": "Learner Rollout Setup Table train_seeds() Collector() Collector.collect()",
    "training.agent_names": "AgentName CodeName FileName",
}
SECOND_NAMES = {
    module: f"{FIRST_NAMES.get(module, '')} {ADDED_NAMES.get(module, '')}"
    for module in FIRST_NAMES | ADDED_NAMES
    if module != "agents.cluster"  # the manual shows nothing that it gained
}
NAMES = {"ae43ff0": FIRST_NAMES, "46144de": SECOND_NAMES}
COMMANDS = "compile play replay train solo arena study export soak components"


def find(module, name):
    return reduce(getattr, name.split("."), import_module(module))


def parameters(function):
    """Each parameter's name, kind and default. The default is None where it is required."""
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(function).parameters.values()
    ]


def run(*arguments, module="anachrony_app", typed=""):
    """Run `python -m MODULE` in this process, and return its exit status and what it printed."""
    printed = io.StringIO()
    with (
        mock.patch.object(sys, "argv", [module, *map(str, arguments)]),
        mock.patch.object(sys, "stdin", io.StringIO(typed)),
        contextlib.redirect_stdout(printed),
    ):
        try:
            runpy.run_module(module, run_name="__main__")
        except SystemExit as stop:
            return stop.code or 0, printed.getvalue()
    return 0, printed.getvalue()


def takes_a_value(command, flag):
    # With --help, the line is parsed but the command never runs.
    return run(command, "--help", flag)[0] != 0


def flags(command):
    listed = re.findall(r"^  (--[\w-]+)", run(command, "--help")[1], re.MULTILINE)
    return {flag: takes_a_value(command, flag) for flag in listed}


def everything(release):
    return {
        "names": {
            module: {
                name.removesuffix("()"): (
                    parameters(find(module, name[:-2])) if name.endswith("()") else None
                )
                for name in names.split()
            }
            for module, names in NAMES[release].items()
        },
        "flags": {command: flags(command) for command in COMMANDS.split()},
    }


if __name__ == "__main__":
    print(as_json(everything(sys.argv[1])))
