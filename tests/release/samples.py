"""What is in each file that a release stored, found through public names only.

`samples-RELEASE.json` is what `python -m tests.release.samples RELEASE` printed on 46144de. It
holds nothing that a redraw, an agent's exact moves or further training decides.
"""

import gzip
import json
import lzma
import sys
import tarfile
import tempfile
import warnings
from pathlib import Path

import numpy as np

import agents
import anachrony_env as an
from anachrony_env.records import GameRecord
from tests.release import digests, opinions, pickles
from tests.release.configs import MIXES, make_config
from tests.release.digests import Digest

SAMPLES = Path(__file__).parents[1] / "samples"
FIRST, SECOND = "ae43ff0", "46144de"
RELEASES = (FIRST, SECOND)
LATER = SAMPLES / SECOND

POSITIONS = {FIRST: SAMPLES / "positions-v1.jsonl.gz", SECOND: LATER / "positions.jsonl.xz"}
NETWORK = "tests.release.user_networks:Net"
RUNS = {
    FIRST: {"ppo": "3p-B", "td": "2p-A"},
    SECOND: {
        "ppo": "2p-A",
        "ppo-features": "2p-more-experiments",
        "ppo-own": "2p-A",
        "td": "2p-A",
        "td-features": "2p-more-experiments",
        "distillation": "2p-A",
        "own-learner": "2p-A",
        "finished": "2p-A",
    },
}
"""Each run, with a game that its network plays."""
OWN_NETWORKS = ("ppo-own", "own-learner", "finished")
PICKLES = {
    FIRST: [
        SAMPLES / "pickles-v1" / f"{name}.pkl.gz"
        for name in ("game-solo", "game-everything", "game-chance", "aec", "batch")
    ],
    SECOND: sorted((LATER / "pickles").iterdir()),
}
SAVES = {
    FIRST: [SAMPLES / "browser-game-v1.json"],
    SECOND: [LATER / "table-solo.json", LATER / "table-agents.json"],
}
RECORDS = {
    FIRST: [SAMPLES / "record-v1.json", *SAVES[FIRST]],
    SECOND: [LATER / "record-solo.json", LATER / "record-unfinished.json", *SAVES[SECOND]],
}
SEAT_FIELDS = "seat agent win score categories path leader evacuation built counts"
GAME_FIELDS = "number seed setup difficulty eras moves revealed opponent_actions"
FAILURE_FIELDS = "number seed agent seat move error config actions"
MANIFEST_FIELDS = """version encoding_version agents reward observation observation_size
    action_count seed lineup deal_leaders action_values score_sheets games chunks"""


def unpacked(file):
    return {".gz": gzip, ".xz": lzma}[file.suffix].decompress(file.read_bytes())


def name_of(file):
    return file.name.partition(".")[0]


def fields(thing, names):
    return [getattr(thing, name) for name in names.split()]


def positions(release):
    """Each has a `position` from `Game.to_json`, and the digest of how the release `played` on."""
    return [json.loads(line) for line in unpacked(POSITIONS[release]).splitlines()]


def record(file):
    loaded = GameRecord.load(file)
    return {
        "stored": str(Digest().add(loaded.config.to_dict(), loaded.players, loaded.seed)),
        "moves": str(Digest().add([move for _, move in loaded.replay()])),
        "scores": loaded.last_position().scores(),
        "offered": loaded.resume().legal_actions(),
        "played": digests.play_on(loaded.resume()),
    }


def unpack_run(name, parent, release=FIRST):
    """A run that Ctrl-C stopped half way. Most hidden units began at zero, so it packs small."""
    file = SAMPLES / f"run-{name}-v1.tar.xz" if release == FIRST else LATER / f"run-{name}.tar.xz"
    folder = Path(parent) / f"{name}-run"
    folder.mkdir()
    with tarfile.open(file) as archive:
        for member in archive:
            (folder / Path(member.name).name).write_bytes(archive.extractfile(member).read())
    return folder


def users_file(name, release):
    """The short configuration that gives this run under the defaults of its release."""
    return SAMPLES / f"run-{name}-v1.toml" if release == FIRST else LATER / f"run-{name}.toml"


def trained_agent(name, weights):
    return agents.load(weights, **{"network": NETWORK} if name in OWN_NETWORKS else {})


def sb3_agent(name, parent):
    file = Path(parent) / f"{name}.zip"
    file.write_bytes(unpacked(LATER / f"{name}.zip.xz"))
    return agents.load(file)


def game_fields(game):
    return [fields(game, GAME_FIELDS), [fields(seat, SEAT_FIELDS) for seat in game.seats]]


def failures(owner):
    found = [[fields(one, FAILURE_FIELDS), game_fields(one.forfeit)] for one in owner.failures]
    return [len(found), str(Digest().add(found))]


def results(loaded):
    """Without intervals and ratings, whose methods may improve."""
    estimates = (loaded.win_rate, loaded.mean_score, loaded.mean_margin)
    return {
        "run": json.loads(json.dumps(fields(loaded, "kind version suite_version seeds planned"))),
        "options": [loaded.time_limit, loaded.built_in, [rung.title for rung in loaded.rungs]],
        "setups": str(
            Digest().add([fields(s, "config fingerprint stand_ins") for s in loaded.setups])
        ),
        "games": str(Digest().add([game_fields(game) for game in loaded.games])),
        "failures": failures(loaded),
        "seconds": {name: round(seconds, 6) for name, seconds in loaded.seconds.items()},
        "means": {
            name: [round(estimate(name).value, 6) for estimate in estimates]
            for name in loaded.agents
        },
    }


def dataset(folder):
    from agents.measuring import Dataset

    loaded = Dataset(folder)
    manifest = loaded.manifest
    return {
        "manifest": str(Digest().add(fields(manifest, MANIFEST_FIELDS), manifest.setup.config)),
        "failures": failures(manifest),
        "chunks": [
            {
                name: str(Digest().add(np.nan_to_num(array, nan=1e9)))
                for name, array in chunk.items()
                if name not in ("rewards", "paths", "leaders")  # no release stored these
            }
            for chunk in loaded
        ],
    }


def restored_batch():
    configs = [make_config(name) for name in MIXES["features"]]
    batch = an.BatchEnv(configs, num_games=5, seed=0, reward="score_delta", observation="features")
    with np.load(LATER / "batch-snapshot.npz") as snapshot:
        batch.restore(dict(snapshot))
    return digests.choose_in_batch(batch, 400)


def components():
    config = make_config("chronossus-everything").replace(components=LATER / "components.toml")
    return digests.description(config) | digests.games(config, digests.SEEDS[:1], features=True)


def everything(release, parent):
    from agents.measuring import Results

    found = {
        "pickles": {name_of(f): pickles.play(name_of(f), unpacked(f)) for f in PICKLES[release]},
        "records": {name_of(file): record(file) for file in RECORDS[release]},
        "networks": {
            name: opinions.settled_values(
                trained_agent(name, unpack_run(name, parent, release)), make_config(game)
            )
            for name, game in RUNS[release].items()
        },
    }
    if release == FIRST:
        return found
    return found | {
        "sb3": {
            name: opinions.settled_values(sb3_agent(name, parent), make_config("revised"))
            for name in ("sb3-normalised", "sb3-levels")
        },
        "results": {
            kind: results(Results.load(LATER / f"results-{kind}.json"))
            for kind in ("solo", "ladder", "arena", "study")
        },
        "datasets": {name: dataset(LATER / name) for name in ("dataset", "dataset-unfinished")},
        "snapshot": restored_batch(),
        "components": components(),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", an.StandInWarning)
    with tempfile.TemporaryDirectory() as scratch:
        print(digests.as_json(everything(sys.argv[1], scratch)))
