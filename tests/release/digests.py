"""Digests of all that `anachrony_v0` promises to keep, computed through public names only.

`digests-ae43ff0.json` is what this module printed on that release. Nothing rewrites it: only a
corrected rule or printed value may change an entry, in a commit that says so.
"""

import hashlib
import json
import warnings
from collections import defaultdict

import gymnasium
import numpy as np

import agents
import anachrony_env as an

REWARDS = ("win", "rank", "margin", "score_delta")
SEEDS = (0, 1, 20_240_229, 2**62 + 5)
MOVE_COUNT = 835
"""The release's actions and chance outcomes."""

MODULES = ["doomsday", "pioneers", "guardians"]
DRAFTS = ["starting_asset_draft", "endgame_condition_draft"]
VARIANTS = ["alternate_timeline", *DRAFTS, "planned_experiments", "fixed_paradox"]
EVERYTHING = {"modules": MODULES, "variants": VARIANTS}
OVERRIDES = {
    "main.purify_water": 4,
    "main.paradox_die": [0, 0, 1, 1, 2, 2],
    "buildings.305.vp": 5,
    "buildings.101.action.script": ["gain 1 water", "focus 2"],
    "superprojects.anti_gravity_field.cost": "1 neutronium, 2 titanium",
}
CONFIGS = {
    **{f"{n}p-{side}": {"players": n, "board_side": side} for n in (2, 3, 4) for side in "AB"},
    **{
        f"solo-{level}-{side}": {"players": 1, "difficulty": level, "board_side": side}
        for level in ("beginner", "normal", "expert")
        for side in "AB"
    },
    "solo-variants": {"players": 1, "variants": ["fixed_paradox", "tight_council"]},
    "solo-fixed": {"players": 1, "leaders": ["amena"], "evacuations": ["masters_of_time"]},
    "solo-overrides": {"players": 1, "components": OVERRIDES},
    **{f"{n}p-{name}": {"players": n, "modules": [name]} for name in MODULES for n in (2, 4)},
    "3p-doomsday-pioneers": {"players": 3, "modules": ["doomsday", "pioneers"]},
    "2p-doomsday-guardians": {"players": 2, "modules": ["doomsday", "guardians"]},
    "3p-pioneers-guardians-B": {"players": 3, "modules": MODULES[1:], "board_side": "B"},
    "3p-alternate-timeline": {"players": 3, "variants": ["alternate_timeline"]},
    "4p-asset-draft": {"players": 4, "variants": DRAFTS[:1]},
    "2p-condition-draft": {"players": 2, "variants": DRAFTS[1:]},
    "3p-drafts": {"players": 3, "variants": DRAFTS},
    "2p-planned": {"players": 2, "modules": ["doomsday"], "variants": ["planned_experiments"]},
    "3p-fixed-paradox": {"players": 3, "variants": ["fixed_paradox"]},
    "2p-tight-council": {"players": 2, "variants": ["tight_council"]},
    "2p-everything": {"players": 2, "modules": MODULES, "variants": [*VARIANTS, "tight_council"]},
    "3p-everything-B": {"players": 3, "board_side": "B", **EVERYTHING},
    "4p-everything": {"players": 4, **EVERYTHING},
    "4p-paths": {"players": 4, "paths": ["salvation", "progress", "dominance", "harmony"]},
    "4p-leaders": {"players": 4, "leaders": ["haulani", "wolfe", "valerian", "caratacus"]},
    "4p-leaders-B": {
        "players": 4,
        "board_side": "B",
        "leaders": ["samira", "zaida", "amena", "cornella"],
    },
    "3p-partly-fixed": {
        "players": 3,
        "paths": [None, "harmony", None],
        "evacuations": ["the_apex_of_humanity", None, None],
    },
    "2p-overrides": {"players": 2, "components": OVERRIDES},
    "2p-module-overrides": {
        "players": 2,
        "modules": ["guardians"],
        "components": {"guardians.costs.1": "1 scientist, 3 water"},
    },
}
AGENT_GAMES = {
    "random": ("solo-normal-A", "4p-A", "2p-everything"),
    "greedy": ("solo-expert-B", "4p-A", "3p-everything-B"),
    "heuristic": ("solo-normal-A", "solo-expert-B", "2p-B", "4p-A", "4p-everything"),
    "mcts@4": ("solo-normal-A", "2p-A"),
    "greedy@4": ("2p-doomsday",),
}
CHAMPION_GAMES = ("solo-normal-A", "2p-B", "4p-A")
RELUCTANT = {an.action_id(name) for name in ("pass", "skip", "finish powering up")}


def make_config(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", an.StandInWarning)
        return an.GameConfig(**CONFIGS[name])


class Chooser:
    """Picks moves by a hash, so that no library's random numbers take part."""

    def __init__(self, *key):
        self.key, self.count = json.dumps(key), 0

    def number(self):
        self.count += 1
        return int(hashlib.sha256(f"{self.key} {self.count}".encode()).hexdigest()[:15], 16)

    def pick(self, legal):
        # Uniform play passes so soon that it builds almost nothing.
        eager = [move for move in legal if move not in RELUCTANT]
        moves = eager if eager and self.number() % 8 else legal
        return int(moves[self.number() % len(moves)])

    def pick_masked(self, mask):
        return self.pick(np.flatnonzero(mask).tolist())

    def act(self, game):
        return self.pick(game.legal_actions())


class Digest:
    def __init__(self):
        self._hash = hashlib.sha256()

    def add(self, *values):
        for value in values:
            if isinstance(value, np.ndarray):
                # Adding 0 turns -0.0 into 0.0.
                data = value + 0 if value.dtype.kind == "f" else value
                self._hash.update(f"{value.dtype.str}{value.shape}".encode() + data.tobytes())
            else:
                self._hash.update(json.dumps(value, sort_keys=True, default=_plain).encode())
        return self

    def __str__(self):
        return self._hash.hexdigest()[:16]


def _plain(value):
    return value.tolist()


def _floats(values):
    return [round(float(value), 6) + 0.0 for value in values]


def _texts(digests):
    return {name: str(digest) for name, digest in digests.items()}


def action_names():
    names = [an.action_name(move) for move in range(MOVE_COUNT)]
    return {
        "count": len(an.ACTION_NAMES),
        "actions": str(Digest().add(list(an.ACTION_NAMES))),
        "with_chance": str(Digest().add(names, [an.action_id(name) for name in names])),
        "constants": [an.CHANCE, an.NOBODY, an.ENCODING_VERSION],
    }


def description(config):
    layout = an.layout(config)
    fields = [(f.name, f.start, f.shape, f.low, f.high, f.keys) for f in layout.fields]
    return {
        "size": layout.size,
        "layout": str(Digest().add(fields, layout.low, layout.high)),
        "fingerprint": config.printed.fingerprint,
        "to_dict": str(Digest().add(config.to_dict())),
        "stand_ins": str(Digest().add(sorted(config.stand_ins))),
    }


def games(config, seeds=SEEDS, backend="numba"):
    parts, seats = defaultdict(Digest), range(config.players)
    for seed in seeds:
        game, chooser = an.Game(config, seed=seed, backend=backend), Chooser("game", seed)
        while True:
            legal = game.legal_actions()
            parts["turns"].add([game.seat, game.era])
            parts["legal"].add(legal)
            parts["names"].add([game.action_name(move) for move in legal])
            parts["observations"].add(*(game.observe(seat) for seat in seats))
            parts["masks"].add(*(game.action_mask(seat) for seat in seats))
            parts["scores"].add(game.scores())
            if game.is_over:
                break
            game.step(chooser.pick(legal))
        parts["score_sheets"].add(game.score_sheet(), game.winners())
        parts["rewards"].add([_floats(game.rewards(kind)) for kind in REWARDS])
    return _texts(parts)


def play_on(game, *key):
    """One digest of the rest of a game. Chance, if by hand, follows the game's own streams."""
    digest, chooser = Digest(), Chooser("on", *key)
    while not game.is_over:
        if game.is_chance:
            digest.add([(move, round(odds, 9)) for move, odds in game.chance_outcomes()])
            game.step(game.sample_chance())
        else:
            digest.add([game.seat, game.legal_actions()], game.observe(game.seat))
            game.step(chooser.act(game))
    return str(digest.add(game.score_sheet(), game.winners()))


def manual_chance(config):
    digest, chooser = Digest(), Chooser("chance")
    game = an.Game(config, seed=2, backend="numba", manual_chance=True)
    while not game.is_over:
        if game.is_chance:
            outcomes = game.chance_outcomes()
            digest.add([(move, game.action_name(move), round(odds, 9)) for move, odds in outcomes])
            digest.add(game.sample_chance(), game.observe(0))
        digest.add([game.seat, game.legal_actions()])
        game.step(chooser.act(game))
    return str(digest.add(game.scores()))


def determinize(config):
    digest, chooser = Digest(), Chooser("determinize")
    game, steps = an.Game(config, seed=3, backend="numba"), 0
    while not game.is_over:
        # Draft hands are secret only in the first few steps.
        if steps < 16 or steps % 8 == 0:
            guess = game.determinize(game.seat, seed=steps)
            digest.add(*(guess.observe(seat) for seat in range(config.players)))
            if steps in (0, 80):
                digest.add(play_on(guess))
        game.step(chooser.act(game))
        steps += 1
    return str(digest)


def play_aec(env, *key):
    """One digest of the rest of an AEC env's game."""
    digest, chooser = Digest(), Chooser("aec", *key)
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        digest.add([agent, terminated, truncated, _floats([reward, *env.rewards.values()])])
        digest.add(seen["observation"], seen["action_mask"])
        env.step(None if terminated else chooser.pick_masked(seen["action_mask"]))
    return str(digest)


def aec(config, reward):
    env, digest = an.env(config, reward=reward, backend="numba"), Digest()
    space = env.observation_space("player_0")["observation"]
    digest.add(env.possible_agents, env.action_space("player_0").n, space.low, space.high)
    env.reset(seed=4)
    digest.add(env.state(), play_aec(env))
    env.reset()
    return str(digest.add(env.state()))


def add_step(digest, out):
    digest.add(out.observations, out.masks, out.seats, out.rewards, out.dones)
    digest.add(out.scores, out.paths)


def play_batch(batch, steps):
    digest = Digest()
    for _ in range(steps):
        actions = batch.random_actions()
        add_step(digest.add(actions), batch.step(actions))
    return str(digest)


def batch(config, reward):
    env, digest = an.BatchEnv(config, num_games=3, seed=5, reward=reward), Digest()
    add_step(digest, env.reset())
    digest.add(play_batch(env, 110 * config.players))
    add_step(digest, env.observe(0))
    return str(digest)


def _gym_id(config):
    return "Anachrony/Solo-v0" if config.players == 1 else "Anachrony/Seat-v0"


def gym(config, reward):
    env = gymnasium.make(_gym_id(config), config=config, reward=reward, backend="numba")
    digest, chooser, over = Digest(), Chooser("gym"), False
    seen, info = env.reset(seed=6)
    while not over:
        digest.add(seen, info["action_mask"], info["seat"])
        seen, paid, over, truncated, info = env.step(chooser.pick_masked(info["action_mask"]))
        digest.add([_floats([paid]), over, truncated])
    return str(digest.add(seen, info["score"], info["is_success"], env.reset()[0]))


def gym_vector(config, reward):
    envs = gymnasium.make_vec(_gym_id(config), 2, config=config, reward=reward)
    digest, chooser = Digest(), Chooser("vector")
    seen, info = envs.reset(seed=7)
    for _ in range(130):
        digest.add(seen, info["action_mask"], info["seat"])
        actions = np.array([chooser.pick_masked(mask) for mask in info["action_mask"]])
        seen, paid, over, truncated, info = envs.step(actions)
        digest.add(paid, over, truncated)
        for slot in np.flatnonzero(over):
            digest.add(info["final_obs"][slot], info["final_info"]["score"][slot])
    envs.close()
    return str(digest)


def configuration(name):
    config, turn = make_config(name), list(CONFIGS).index(name)
    # Each way of playing meets each reward in a quarter of the configurations.
    rewards = [REWARDS[(turn + shift) % len(REWARDS)] for shift in range(4)]
    return {
        **description(config),
        **games(config),
        "manual_chance": manual_chance(config),
        "determinize": determinize(config),
        "aec": aec(config, rewards[0]),
        "batch": batch(config, rewards[1]),
        "gym": gym(config, rewards[2]),
        "gym_vector": gym_vector(config, rewards[3]),
    }


def one_game(name, backend):
    return games(make_config(name), SEEDS[:1], backend)


def agent_play(spec, name):
    config, moves = make_config(name), []
    agent, game = agents.load(spec, seed=8), an.Game(config, seed=8, backend="numba")
    while not game.is_over:
        moves.append(int(agent.act(game)))
        game.step(moves[-1])
    env, batched = an.BatchEnv(config, num_games=2, seed=8), Digest()
    for _ in range(60):
        actions = agent.act_batch(env)
        env.step(actions)
        batched.add(actions)
    return {"scores": game.scores(), "moves": str(Digest().add(moves)), "batch": str(batched)}


def along_a_game(config, key, every):
    """Evenly spaced positions of a fixed game, each after the number of steps that led to it."""
    game, chooser, steps = an.Game(config, seed=9, backend="numba"), Chooser(key), 0
    while not game.is_over:
        if steps % every == every // 2:
            yield steps, game
        game.step(chooser.act(game))
        steps += 1


def opinions(agent, config, every=25):
    """A network's values along a fixed game. Processors round them differently, so no digest."""
    found = []
    for steps, game in along_a_game(config, "opinions", every):
        values = agent.with_seed(steps).action_values(game)
        found.append(
            {
                "moves": sorted(values),
                "values": [round(values[move], 4) for move in sorted(values)],
                "win_chances": [round(p, 4) for p in agent.with_seed(steps).win_chances(game)],
            }
        )
    return found


def assert_same_opinions(found, pinned):
    for now, then in zip(found, pinned, strict=True):
        assert now["moves"] == then["moves"]
        np.testing.assert_allclose(now["values"], then["values"], rtol=0, atol=0.01)
        np.testing.assert_allclose(now["win_chances"], then["win_chances"], rtol=0, atol=0.002)


def everything():
    champion = agents.load("champion-v1" if "champion-v1" in agents.NAMES else "champion")
    return {
        "action_names": action_names(),
        "configurations": {name: configuration(name) for name in CONFIGS},
        "one_game": {
            name: one_game(name, "python") for name in ("solo-expert-B", "3p-A", "2p-everything")
        },
        "agents": {
            f"{spec} {name}": agent_play(spec, name)
            for spec, names in AGENT_GAMES.items()
            for name in names
        },
        "champion": {name: opinions(champion, make_config(name)) for name in CHAMPION_GAMES},
    }


def as_json(value, depth=3, indent=""):
    """JSON with one line for each entry at that depth, which keeps a diff readable."""
    if not depth or not value or not isinstance(value, dict | list):
        return json.dumps(value)
    inner, keyed = indent + " ", isinstance(value, dict)
    heads = [f"{json.dumps(key)}: " for key in value] if keyed else [""] * len(value)
    items = [as_json(item, depth - 1, inner) for item in (value.values() if keyed else value)]
    body = ",\n".join(inner + head + item for head, item in zip(heads, items, strict=True))
    return f"{{\n{body}\n{indent}}}" if keyed else f"[\n{body}\n{indent}]"


if __name__ == "__main__":
    print(as_json(everything()))
