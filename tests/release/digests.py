"""Digests of all that `anachrony_v0` promises to keep, computed through public names only.

`digests-RELEASE.json` is what `python -m tests.release.digests RELEASE` printed on that release.
Nothing rewrites it: only a corrected rule or printed value may change an entry, in a commit that
says so. What a redraw gives is not promised, and so neither are an agent's exact moves.
"""

import hashlib
import json
import sys
from collections import defaultdict
from pathlib import Path

import gymnasium
import numpy as np

import anachrony_env as an
from tests.release.configs import CHALLENGES, CONFIGS, FIRST_CONFIGS, MIXES, make_config

REWARDS = ("win", "rank", "margin", "score_delta")
SEEDS = (0, 1, 20_240_229, 2**62 + 5)
MOVE_COUNT = 835
LATER_MOVE_COUNT = 873
"""The actions and chance outcomes of the first release, and of the second."""

RELUCTANT = {an.action_id(name) for name in ("pass", "skip", "finish powering up")}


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
        """A finished game has an empty mask, and ignores its action."""
        return self.pick(np.flatnonzero(mask).tolist()) if mask.any() else 0

    def act(self, game):
        return self.pick(game.legal_actions())


class Rival:
    """An opponent whose move follows from what it sees, however and whenever it is asked."""

    def act(self, game):
        return Chooser(str(Digest().add(game.observe(game.seat)))).act(game)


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


def features_layout():
    layout = an.layout(an.GameConfig(), "features")
    # A later card or option takes a spare place, and gives it a name.
    fields = [f for f in layout.fields if not f.name.startswith(("tiles.", "spare"))]
    places = [(f.name, f.start, f.shape) for f in fields]
    return {"size": layout.size, "layout": str(Digest().add(places, layout.low, layout.high))}


def every_action_name():
    names = [an.action_name(move) for move in range(LATER_MOVE_COUNT)]
    return str(Digest().add(names, [an.action_id(name) for name in names]))


def games(config, seeds=SEEDS, backend="numba", features=False):
    parts, seats = defaultdict(Digest), range(config.players)
    for seed in seeds:
        game, chooser = an.Game(config, seed=seed, backend=backend), Chooser("game", seed)
        while True:
            legal = game.legal_actions()
            parts["turns"].add([game.seat, game.era])
            parts["legal"].add(legal)
            parts["names"].add([game.action_name(move) for move in legal])
            parts["observations"].add(*(game.observe(seat) for seat in seats))
            if features:
                parts["features"].add(*(game.observe(seat, "features") for seat in seats))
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


def play_aec(env, *key):
    """One digest of the rest of an AEC env's game."""
    digest, chooser = Digest(), Chooser("aec", *key)
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        digest.add([agent, terminated, truncated, _floats([reward, *env.rewards.values()])])
        digest.add(seen["observation"], seen["action_mask"])
        env.step(None if terminated or truncated else chooser.pick_masked(seen["action_mask"]))
    return str(digest)


def aec(config, reward, **options):
    env, digest = an.env(config, reward=reward, backend="numba", **options), Digest()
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


def choose_in_batch(batch, steps):
    digest, chooser, out = Digest(), Chooser("batch"), batch.observe()
    for _ in range(steps):
        add_step(digest, out)
        out = batch.step([chooser.pick_masked(mask) for mask in out.masks])
        if out.finished.all() and not out.masks.any():
            break
    add_step(digest, out)
    add_step(digest, batch.observe(0))
    return str(digest)


def chosen_batch(configs, reward, observation):
    """Long enough for every row to go on to its second game."""
    games = max(2, len(configs))
    env = an.BatchEnv(configs, num_games=games, seed=5, reward=reward, observation=observation)
    return choose_in_batch(env, 220 * max(config.players for config in configs))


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


def gym_vector(config, reward, **options):
    envs = gymnasium.make_vec(_gym_id(config), 2, config=config, reward=reward, **options)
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


def rewards_for(name):
    """Each way of playing meets each reward in a quarter of the configurations."""
    turn = list(CONFIGS).index(name)
    return [REWARDS[(turn + shift) % len(REWARDS)] for shift in range(4)]


def configuration(name):
    config, rewards = make_config(name), rewards_for(name)
    return {
        **description(config),
        **games(config),
        "manual_chance": manual_chance(config),
        "aec": aec(config, rewards[0]),
        "batch": batch(config, rewards[1]),
        "gym": gym(config, rewards[2]),
        "gym_vector": gym_vector(config, rewards[3]),
    }


def later_configuration(name):
    """All that release 46144de promises and `configuration` does not already pin."""
    config, rewards = make_config(name), rewards_for(name)
    if name in FIRST_CONFIGS:
        found = {"features": games(config, SEEDS[:2], features=True)["features"]}
    else:
        found = description(config) | games(config, features=True)
        found["manual_chance"] = manual_chance(config)
        found["aec"] = aec(config, rewards[0])
        found["gym"] = gym(config, rewards[2])
    seating = {"seat": 1, "opponents": Rival()} if config.players > 1 else {}
    observation = "features" if rewards[0] in REWARDS[:2] else "raw"
    return found | {
        "aec_features": aec(config, rewards[1], observation="features"),
        "batch": chosen_batch([config], rewards[2], "raw"),
        "batch_features": chosen_batch([config], rewards[3], "features"),
        "gym_vector": gym_vector(config, rewards[3], observation=observation, **seating),
    }


def challenge(name):
    config = make_config(name)
    return str(Digest().add(description(config), games(config, features=True)))


def mix(observation):
    return chosen_batch([make_config(name) for name in MIXES[observation]], "margin", observation)


def one_game(name, backend, features=False):
    return games(make_config(name), SEEDS[:1], backend, features)


def first_release():
    return {
        "action_names": action_names(),
        "configurations": {name: configuration(name) for name in FIRST_CONFIGS},
        "one_game": {
            name: one_game(name, "python") for name in ("solo-expert-B", "3p-A", "2p-everything")
        },
    }


def second_release():
    return {
        "action_names": every_action_name(),
        "features_layout": features_layout(),
        "configurations": {name: later_configuration(name) for name in CONFIGS},
        "challenges": {name: challenge(name) for name in CHALLENGES},
        "mixes": {observation: mix(observation) for observation in MIXES},
        "one_game": {
            name: one_game(name, "python", features=True)
            for name in ("revised-hardest", "chronossus-everything")
        },
    }


def pinned(kind, release):
    return json.loads(Path(__file__).with_name(f"{kind}-{release}.json").read_text("utf-8"))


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
    print(as_json({"ae43ff0": first_release, "46144de": second_release}[sys.argv[1]]()))
