"""Fuzzers for the loaders. Each takes a seed, and plays on from whatever its loader accepts.

The tests run a few hundred seeds. For more: `python -m tests.fuzz positions 0 100000`.
"""

import copy
import json
import random
import sys
import tempfile
import warnings
from functools import cache
from pathlib import Path

import anachrony_env as an
from anachrony_env.components import Components, load_components
from anachrony_env.components.keys import ROOT, Place, _below
from anachrony_env.components.notation import nouns_of
from anachrony_env.io.reading import read_toml
from anachrony_env.native.record import Scalar, labels
from anachrony_env.positions.document import pending_tasks
from anachrony_env.rules.invariants import check_game
from anachrony_env.rules.vocabulary import Do, Good
from anachrony_env.soak import SOAK, all_configs, soak
from anachrony_env.soak.loop import MAX_MOVES
from tests.games import EVERYTHING, play_on, quiet_config, settled, spread, stops

SAMPLES = Path(__file__).parent / "samples"
JUNK = (None, True, -1, 1.5, 10**30, "", "x", "\0", "\ud800", [], {}, [[]], [None], {"a": 1}, 1e999)


SOLO_TOPICS = ("solo", "revised_chronobot", "chronossus")


@cache
def newer_solo_configs():
    return [config for config in all_configs() if config.opponent != "chronobot"]


def hardest_solo_configs():
    """Between them they reach every rule of the newer opponents."""
    chronossus = {"players": 1, "opponent": "chronossus", "challenges": "all"}
    return [
        quiet_config(players=1, opponent="revised_chronobot", challenges="all", handicap=5),
        quiet_config(**chronossus, action_tiles="random", variants=["alternate_timeline"]),
        quiet_config(**chronossus, modules=["doomsday"], variants=["more_experiments"]),
        quiet_config(**chronossus, modules=["pioneers", "guardians"]),
    ]


def play_out(game, seed):
    """Play to the end, compiled, with every state sound and the early ones loadable again."""
    check = SOAK.compiled(check_game)
    for count, (now, _) in enumerate(play_on(game, seed)):
        check(now.state, now.box)
        assert count < MAX_MOVES
        if count % 8 == 0 or count < 8:
            now.observe(count % now.config.players)
        if count == seed % 4:
            assert settled(an.Game.from_json(now.to_json(), "numba")) == settled(now)
    game.score_sheet()


@cache
def varied_games():
    """One stop for each sequence of pending work that these games reach."""
    found = {}
    for seed, config in enumerate(spread(8) * 3 + hardest_solo_configs() * 2):
        for game, _ in stops(config, seed, manual_chance=True):
            kinds = dict.fromkeys(task.kind for task in pending_tasks(game.state))
            if (key := (config.opponent, game.state.phase, *kinds)) not in found:
                found[key] = game.clone()
    return list(found.values())


def _places(value):
    """Every container and key inside a JSON value."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places(value[key])


@cache
def _position(index):
    data = json.loads(varied_games()[index].to_json())
    del data["random"]["draws"]
    return data


def _mutate(data, donor, rng):
    """Change one value of `data`: for a nearby one, for junk, or for one of `donor`'s."""
    likelier = ("pending", "players", "opponent", "revised_chronobot", "chronossus")
    top = rng.choice([*data, *(key for key in likelier * 6 if key in data)])
    inside = list(_places(data[top])) if isinstance(data[top], dict | list) else []
    holder, key = rng.choice([(data, top), *inside])
    value, roll = holder[key], rng.random()
    alike = [h[k] for h, k in _places(donor) if k == key and type(h) is type(holder)]
    if roll < 0.15:
        del holder[key]
    elif roll < 0.2:
        holder[key] = copy.deepcopy(rng.choice(JUNK))
    elif isinstance(value, bool):
        holder[key] = not value
    elif isinstance(value, int) and roll < 0.8:
        holder[key] = rng.choice([0, 1, value - 1, value + 1, rng.randrange(8), 40, 99, 9000])
    elif alike:
        other = copy.deepcopy(rng.choice(alike))
        if isinstance(value, dict) and isinstance(other, dict) and other and roll < 0.7:
            value.update([rng.choice(list(other.items()))])
        elif isinstance(value, list) and isinstance(other, list) and other and roll < 0.8:
            value.insert(rng.randrange(len(value) + 1), rng.choice(other))
        else:
            holder[key] = other


def positions(seed):
    rng, count = random.Random(seed), len(varied_games())
    data, donor = copy.deepcopy(_position(rng.randrange(count))), _position(rng.randrange(count))
    for _ in range(rng.choice([1, 1, 2, 3])):
        _mutate(data, donor, rng)
    try:
        game = an.Game.from_json(json.dumps(data), "numba")
    except an.PositionError:
        return False
    play_out(game, seed)
    return True


def _leaves(node, key=""):
    if not _below(node):
        yield key[1:], node
    for name, inner in _below(node).items():
        yield from _leaves(inner, f"{key}.{name}")


@cache
def _component_keys():
    """Every key by topic, with its spec; and the written values of each spec."""
    specs = {key: place.spec for key, place in _leaves(ROOT) if isinstance(place, Place)}
    written, by_spec, by_topic = {v.key: v.value for v in load_components().values()}, {}, {}
    for key, spec in specs.items():
        if key in written:
            by_spec.setdefault(spec, []).append(written[key])
        by_topic.setdefault(key.split(".")[0], []).extend([key] * (12 if key in written else 1))
    return specs, written, by_spec, by_topic


def _effect(rng):
    verb = rng.choice([Do.GAIN, Do.LOSE] * 200 + list(Do))
    noun = rng.choice(nouns_of(verb) or [""])
    if verb in (Do.GAIN, Do.LOSE) and rng.random() < 0.5:
        noun = rng.choice(labels(Good)[Good.EXOSUIT :])
    return f"{rng.choice(['', 'may '])}{verb.name.lower()} {rng.choice([1, 2, 6, 20])} {noun}"


def _component_value(key, rng):
    specs, written, by_spec, _ = _component_keys()
    spec, roll = specs[key], rng.random()
    if roll < 0.03:
        return rng.choice(JUNK)
    if isinstance(spec, Scalar):
        return rng.choice(spec.names or [spec.low, spec.high, rng.randint(spec.low, spec.high)])
    value = copy.deepcopy(rng.choice(by_spec.get(spec, [""])))
    if getattr(spec, "__name__", "") == "Script":
        value = list(written.get(key, []))
        if value and roll < 0.3:
            value.pop(rng.randrange(len(value)))
        else:
            value.insert(rng.randrange(len(value) + 1), _effect(rng))
    elif isinstance(value, list) and value:
        pick = rng.choice(value)
        if isinstance(pick, int):
            pick = rng.choice([spec.item.low, spec.item.high])
        elif names := getattr(spec.item, "names", None):
            pick = rng.choice([pick, *names, "none"])
        value = [pick if rng.random() < roll else item for item in value]
    elif roll < 0.5:
        value = value.replace(rng.choice("123"), rng.choice(["0", "2", "6", "9", "20"]))
    return value


def overrides(seed, only=None):
    """Up to forty random values that the loader accepts together, of `only` these topics."""
    rng, kept = random.Random(seed), {}
    topics = [keys for topic, keys in _component_keys()[3].items() if not only or topic in only]
    for key in (rng.choice(rng.choice(topics)) for _ in range(40)):
        kept[key] = _component_value(key, rng)
    while True:
        try:
            return Components(kept)
        except an.ComponentError as error:
            del kept[str(error).split(": ")[1]]


def components(seed):
    values, rng = overrides(seed), random.Random(seed)
    configs = [quiet_config(players=1), quiet_config(players=rng.choice([2, 4]), **EVERYTHING)]
    return soak_with(values, [*configs, rng.choice(newer_solo_configs())], 18, seed)


def solo_components(seed):
    rng = random.Random(seed)
    configs = [*hardest_solo_configs(), *rng.sample(newer_solo_configs(), 2)]
    rng.shuffle(configs)
    configs.append(quiet_config(players=1, opponent="revised_chronobot"))
    return soak_with(overrides(seed, SOLO_TOPICS), configs, 21, seed)


def soak_with(values, configs, games, seed):
    rng = random.Random(seed)
    configs = [c.replace(components=values, board_side=rng.choice("AB")) for c in configs]
    report = soak(games, seed * 27 + 21, configs=configs, check_every=4)
    assert not report.failures, report.failures[0]
    play_out(an.Game(configs[1], seed, "numba"), seed)
    return True


def configs(seed):
    rng = random.Random(seed)
    data = rng.choice(all_configs()).to_dict()
    donor = {**rng.choice(all_configs()).to_dict(), "paths": ["progress", None], "leaders": "wolfe"}
    if seed % 2:
        data, donor = (rng.choice(newer_solo_configs()).to_dict() for _ in range(2))
        tiles = rng.sample(an.GameConfig.from_dict(data).slot_tiles, 3)
        extras = {"handicap": rng.choice([0, 7, 999]), "action_tiles": tiles}
        data |= rng.sample(list(extras.items()), rng.randrange(3))
    for _ in range(rng.randrange(1, 4)):
        _mutate(data, donor, rng)
    try:
        config = an.GameConfig.from_dict(data)
    except an.ConfigError:
        return False
    play_out(an.Game(config, seed, "numba"), seed)
    return True


def texts(seed):
    """Damage the bytes of a sample file, in one of the encodings that editors use."""
    rng = random.Random(seed)
    name = rng.choice(["position-v1.json", "components-v1.toml", "game-v1.toml"])
    data = bytearray((SAMPLES / name).read_text().encode(rng.choice(["utf-8"] * 4 + ["utf-16"])))
    at = rng.randrange(len(data))
    data[at : at + rng.choice([0, 1, 1, 9, 999])] = rng.choice(
        [b"", b" ", b"9", b"9" * 5000, b"[" * 99, b'"', b"\\", b"-", b"e9", b".", rng.randbytes(2)]
    )
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / name
        file.write_bytes(data)
        try:
            if name.startswith("position"):
                game = an.Game.from_json(file.read_bytes(), "numba")
            elif name.startswith("game"):
                game = an.Game(an.GameConfig.from_dict(read_toml(file)), seed, "numba")
            else:
                game = an.Game(an.GameConfig(components=file), seed, "numba")
        except an.AnachronyError:
            return False
    play_out(game, seed)
    return True


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    fuzzer, accepted = globals()[sys.argv[1]], 0
    for number in range(int(sys.argv[2]), int(sys.argv[3])):
        try:
            accepted += fuzzer(number)
        except Exception as problem:
            print(f"seed {number}: {type(problem).__name__}: {str(problem)[-300:]}")
    print(f"{accepted} inputs were accepted and played")
