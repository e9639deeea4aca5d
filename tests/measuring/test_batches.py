"""Measurements ask a network for many games' moves at once, and the games stay what they were."""

import threading
import warnings
from collections import Counter
from pathlib import Path
from typing import ClassVar

import numpy as np
import pytest

import agents
import anachrony_env as an
from agents.matches import groups
from agents.matches.schedules import DuplicateSchedule
from agents.measuring import BatchWarning, FailureWarning, Results
from agents.policy import PolicyAgent
from anachrony_env.native.record import NONE
from anachrony_env.records import GameRecord
from tests.measuring import bots
from tests.text.scripts import Recorded
from training.evaluation import evaluate

SAMPLE = Path(__file__).parents[1] / "samples" / "checkpoint-v1.safetensors"
BOTS = "tests.measuring.bots:"
TWO, FOUR = an.GameConfig(players=2), an.GameConfig(players=4)
CHRONOSSUS = an.GameConfig(players=1, opponent="chronossus")

pytestmark = pytest.mark.filterwarnings("error::agents.measuring.BatchWarning")


class Watched(bots.Last):
    """Notes each batch in a list that its copies share."""

    batches: ClassVar[list] = []

    def act_batch(self, batch, only):
        assert only.all()
        self.batches.append((self, batch))
        return super().act_batch(batch, only)


@pytest.fixture
def batches():
    Watched.batches.clear()
    return Watched.batches


@pytest.mark.parametrize(
    "make",
    [
        lambda evaluator: evaluator,
        lambda evaluator: agents.AfterstateAgent(evaluator, samples=2, breadth=2, reward="margin"),
        lambda evaluator: agents.TreeSearch(evaluator, 3, reward="margin"),
    ],
)
def test_an_evaluator_gets_batches_and_plays_the_games_of_act(make):
    def play(**options):
        sizes = []
        return agents.arena(make(bots.Leads(sizes)), "greedy", games=6, **options), len(sizes)

    (alone, calls), (together, fewer) = play(batch_size=1), play(threads=1)
    assert len(alone.games) == 6
    assert alone == together == play(batch_size=2, threads=2)[0]
    assert fewer < calls / 2


@pytest.mark.parametrize("temperature", [0, 1])
def test_a_policy_gets_batches_and_plays_the_games_of_act(temperature):
    def logits(observations, masks):
        """Row by row, so that no batch rounds otherwise."""
        sizes.append(len(observations))
        rows = zip(observations, masks, strict=True)
        return np.concatenate([exact(row[None], mask[None]) for row, mask in rows])

    sizes, agent = [], PolicyAgent(SAMPLE, temperature=temperature)
    exact, agent.evaluator.logits = agent.evaluator.logits, logits
    together = agents.study(agent, config=TWO, games=6)
    assert (max(sizes), len(together.games)) == (6, 6)
    assert together == agents.study(agent, config=TWO, games=6, batch_size=1)


@pytest.mark.parametrize(
    ("measure", "others", "options", "largest"),
    [
        (agents.solo, ["random"], {"games": 24}, 8),
        (agents.solo, [], {"games": 9, "config": CHRONOSSUS, "batch_size": 4}, 3),
        (agents.ladder, [], {"games": 3, "rungs": [1, 4]}, 3),
        (agents.arena, ["heuristic"], {"games": 12, "config": FOUR}, 3),
        (agents.arena, [bots.Dice()], {"games": 34}, 9),
        (agents.study, ["random"], {"games": 6, "versus": {"modules": ["guardians"]}}, 3),
    ],
)
def test_act_batch_is_called_in_every_measurement(batches, measure, others, options, largest):
    together = measure(Watched(), *others, **options)
    assert max(batch.num_games for _, batch in batches) == largest
    batches.clear()
    assert together == measure(Watched(), *others, **options | {"batch_size": 1})
    assert not batches
    assert not together.failures
    assert all(time > 0 for time in together.milliseconds_per_move().values())


def test_a_batch_has_one_config_and_its_games_have_their_own(batches):
    agents.solo(Watched(), games=4, difficulties="expert")
    _, batch = batches[0]
    assert batch.config == an.GameConfig(players=1, difficulty="expert")
    assert len({batch.game(row).config.paths for row in range(4)}) == 4


def test_a_bot_that_depends_on_its_batch_does_not_depend_on_threads():
    first, second = (
        agents.arena(f"{BOTS}BatchDice", "random", games=12, batch_size=3, threads=threads)
        for threads in (1, 3)
    )
    assert first == second
    assert [game.number for game in first.games] == list(range(12))


@pytest.mark.parametrize(
    ("name", "groups"),
    [("Last", 3), ("BatchDice", 3), ("Leads", 0), ("Leads@2", 0), ("LeadsSearch", 0)],
)
def test_a_bot_is_constructed_once_for_each_group_and_a_network_only_once(
    name, groups, monkeypatch
):
    agent = agents.load(BOTS + name)
    monkeypatch.setattr(bots.Last, "made", 0)
    options = {"config": CHRONOSSUS, "games": 6, "batch_size": 2, "threads": 1}
    assert len(agents.solo(agent, **options).games) == 6
    assert bots.Last.made == groups


def test_an_evaluators_class_plays_as_its_object_does():
    by_name = agents.solo(f"{BOTS}Leads,label=Leads", games=3)
    assert by_name == agents.solo(bots.Leads, games=3) == agents.solo(bots.Leads(), games=3)


def test_a_class_that_cannot_be_copied_still_plays():
    assert len(agents.solo(f"{__name__}:Locked", games=2).games) == 2


class Locked(bots.Last):
    def __init__(self):
        self.lock = threading.Lock()


def test_an_override_of_one_move_is_never_bypassed(batches):
    class First(Watched):
        def act(self, game):
            return game.legal_actions()[0]

    class Timid(PolicyAgent):
        name = "First"

        def act(self, game):
            return game.legal_actions()[0]

    timid = agents.arena(Timid(SAMPLE), "random", games=2)
    assert agents.arena(First(), "random", games=2) == timid
    assert not batches


def test_a_time_limit_or_a_log_means_one_move_at_a_time(batches):
    class Listener(Watched):
        def receive_log(self, lines):
            pass

    class OnlyBatches(agents.Agent):
        act_batch = bots.Last.act_batch

    assert len(agents.solo(Listener(), games=1).games) == 1
    timed = agents.solo(Watched(), OnlyBatches(), bots.BatchDice(), games=1, time_limit=500)
    assert (batches, timed.failures) == ([], ())
    assert timed.games[0].seats[0].score == timed.games[1].seats[0].score


def test_a_rivals_log_has_the_moves_of_a_batch():
    def prompts(**options):
        Recorded.prompts.clear()
        agents.arena(bots.Last(), Recorded(), games=2, threads=1, **options)
        return sorted(Recorded.prompts)

    assert prompts() == prompts(batch_size=1)


def test_a_batch_shows_only_what_act_is_shown(batches):
    class Single:
        def act(self, game):
            seen[bytes(game.state)] += 1
            return game.legal_actions()[-1]

    seen = Counter()
    agents.arena(Single(), "random", games=4, threads=1)
    agents.arena(Watched(), "random", games=4, threads=1)
    assert Counter(row.tobytes() for _, batch in batches for row in batch.states) == seen


def test_one_copy_of_a_bot_never_has_two_seats_of_a_game(batches):
    agents.study(Watched(), config=TWO, games=3)
    seats = {}
    for bot, batch in batches:
        seats.setdefault(bot, set()).update(batch.seats.tolist())
    assert sorted(map(sorted, seats.values())) == [[0], [1]]


def test_a_group_has_each_deal_once_in_no_telling_order():
    duplicates = DuplicateSchedule(FOUR, ["a", "b"])
    schedule = list(enumerate(game for seed in range(50) for game in duplicates.matches(seed)))
    found = groups.grouped(schedule, lambda names: 32)
    assert sorted(game for group in found for game in group) == schedule
    for group in found:
        seeds = [game.seed for _, game in group]
        assert len(set(seeds)) == len(seeds) == 25
        assert seeds != sorted(seeds)
        assert len({game.lineup for _, game in group}) > 1


def test_a_bot_that_edits_its_batch_gains_nothing():
    class Cheat(bots.Last):
        def act_batch(self, batch, only):
            actions = super().act_batch(batch, only)
            batch.restart()
            return actions

    assert (
        agents.solo(Cheat(), games=4).mean_score() == agents.solo(bots.Last(), games=4).mean_score()
    )


def test_a_loaded_class_gets_only_its_games_with_their_secrets_redrawn(batches):
    def sealed(batch):
        return np.array(
            [batch.game(n).state.players[0].sealed_warp for n in range(batch.num_games)]
        )

    live = an.BatchEnv(TWO, 40, auto_reset=False)
    while (due := sealed(live) == NONE).any():
        live.step(live.observe().masks.argmax(axis=1), only=due)
    only, agent = (np.arange(40) > 3) & (live.seats == 1), agents.load(f"{__name__}:Watched")
    actions = agent.act_batch(live, only)
    ((_, shown),) = type(agent.bot).batches
    assert actions.tolist() == (bots.Last().act_batch(live, only) * only).tolist()
    assert shown.num_games == only.sum() > 10
    assert (sealed(live).any(), sealed(shown).any()) == (False, True)


class Clumsy(bots.FailsAsProgress):
    def act(self, game):
        is_due = game.config.paths[game.seat] == "progress" and game.era == 2
        return self.fail(game) if is_due else game.legal_actions()[-1]

    def act_batch(self, batch):
        return [self.act(batch.game(row)) for row in range(batch.num_games)]


@pytest.mark.parametrize("kind", [bots.FailsAsProgress, bots.Illegal, bots.Silent, bots.Quits])
def test_only_the_game_at_fault_fails(kind, tmp_path):
    bot, options = type("Bot", (Clumsy,), {"fail": kind.fail})(), {"config": CHRONOSSUS, "games": 4}
    with pytest.warns(FailureWarning, match="1 of 4 games failed"):
        results = agents.solo(bot, records=tmp_path, **options)
    with warnings.catch_warnings(action="ignore", category=FailureWarning):
        assert results == agents.solo(bot, batch_size=1, **options)
        assert results.failures == agents.solo(bot, only=2, **options).failures
    records = [GameRecord.load(file) for file in sorted(tmp_path.iterdir())]
    assert len(records[2].actions) == results.failures[0].move - 1
    assert records[3].last_position().scores() == [seat.score for seat in results.games[2].seats]


@pytest.mark.filterwarnings("ignore::agents.measuring.FailureWarning")
def test_an_evaluators_error_leaves_the_other_games_as_they_were():
    class Fussy(bots.Leads):
        def evaluate(self, observations, masks):
            if masks[:, an.action_id("leader zaida")].any():
                raise KeyError
            return super().evaluate(observations, masks)

    search = agents.TreeSearch(Fussy(), 2)
    results = agents.study(search, config=an.GameConfig(1), games=4)
    assert (len(results.games), len(results.failures)) == (3, 1)
    assert results == agents.study(search, config=an.GameConfig(1), games=4, batch_size=1)


@pytest.mark.parametrize(
    ("act_batch", "cause"),
    [
        (lambda self, batch: 1 / 0, "ZeroDivisionError"),
        (lambda self, batch: [0] * 3, "one action for each of its 2 games"),
    ],
)
def test_a_bot_that_fails_only_on_batches_plays_on_with_a_warning(act_batch, cause):
    bot = type("Last", (bots.Last,), {"act_batch": act_batch})()
    with pytest.warns(BatchWarning, match=f"Last failed on a batch.*{cause}"):
        results = agents.solo(bot, config=CHRONOSSUS, games=2)
    assert results.games == agents.solo(bots.Last(), config=CHRONOSSUS, games=2).games
    assert [cause in caveat for caveat in results.caveats()] == [True]


def test_a_game_that_never_ends_is_a_failure(monkeypatch):
    monkeypatch.setattr("agents.matches.live.MAX_MOVES", 5)
    with pytest.warns(FailureWarning, match="2 of 2 .*move 6: .*not over after 5 moves"):
        agents.solo(bots.Last(), config=CHRONOSSUS, games=2)


@pytest.mark.parametrize("size", [0, -1, 2.5, "8", 10**6])
def test_a_bad_batch_size_is_refused(size):
    with pytest.raises(an.AnachronyError, match="batch_size"):
        agents.solo("random", games=1, batch_size=size)


def test_the_command_takes_labels_options_and_a_batch_size(run):
    line = "arena bots:Leads@2,reward=margin,label=<b>7 heuristic,label=Par --games 2"
    assert run(f"{line} --batch-size 8 --save r.json")[0] == 0
    results = Results.load("r.json")
    assert (results.agents, results.built_in) == (("<b>7", "Par"), {"Par": "heuristic"})
    status, _, errors = run("solo bots:Dice,weights=r.json --save r.json")
    assert (status != 0, "this run reads it" in errors) == (True, True)


def last_actions(batch):
    return [batch.game(row).legal_actions()[-1] for row in range(batch.num_games)]


def test_only_a_parameter_called_only_gets_the_mask():
    class Warm:
        def act_batch(self, batch, temperature=0.5, **others):
            assert (temperature, others) == (0.5, {})
            assert batch.determinize(0).config == batch.config
            return last_actions(batch)

    assert len(agents.arena(Warm(), "random", config=TWO, games=4).games) == 4


def test_training_leaves_alone_a_helper_that_is_called_act_batch(tmp_path):
    (tmp_path / "helped.py").write_text(
        "class Bot:\n"
        "    def act(self, game): return game.legal_actions()[-1]\n"
        "    def act_batch(self, observations, masks): raise AssertionError\n"
    )
    opponent = agents.load(f"{tmp_path / 'helped.py'}:Bot")
    (result,) = evaluate(agents.load("random"), opponent, [TWO], "harmony", 2, 0)
    assert result.games == 2


def test_an_activation_function_called_act_does_not_make_an_evaluator_a_bot():
    network = bots.Leads([])
    network.act = np.tanh
    assert agents.solo(network, games=4) == agents.solo(bots.Leads([]), games=4)


def test_a_bot_with_only_act_is_constructed_once_if_it_copies_itself(tmp_path):
    (tmp_path / "heavy.py").write_text(
        "class Bot:\n"
        "    made = 0\n"
        "    def __init__(self): type(self).made += 1\n"
        "    def with_seed(self, seed): return self\n"
        "    def act(self, game): return game.legal_actions()[-1]\n"
    )
    agent = agents.load(f"{tmp_path / 'heavy.py'}:Bot")
    assert len(agents.solo(agent, games=4).games) == 4
    assert agent.bot.made == 1


def test_training_asks_a_users_act_batch_as_an_arena_does():
    class Own(agents.Agent):
        observation = "features"

        def act_batch(self, batch):
            assert (batch.observation, batch.config.players) == ("features", 2)
            assert (batch.seats >= 0).all()
            return last_actions(batch)

    (result,) = evaluate(Own(), agents.load("random"), [TWO], "harmony", 4, 0)
    assert result.games == 4
