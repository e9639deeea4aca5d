"""How each pickled game and environment plays on. A pickle's name starts with its kind."""

import pickle

import numpy as np

from tests.release.digests import Chooser, Digest, choose_in_batch, play_aec, play_on


def play_env(env):
    rest = play_aec(env)
    env.reset()
    return f"{rest} {play_aec(env)}"


def play_pool(batch):
    """Only the games in progress, since the later ones have their luck redrawn."""
    return choose_in_batch(batch.take(np.arange(batch.num_games)), 400)


def play_parallel(env):
    digest, chooser = Digest().add(env.state()), Chooser("parallel")
    while env.agents:
        game = env.unwrapped.game
        seen, *outcome, _ = env.step({f"player_{game.seat}": chooser.act(game)})
        digest.add(*(own["observation"] for own in seen.values()), outcome)
    return str(digest)


def play_open_spiel(state):
    digest, chooser = Digest().add(state.history()), Chooser("spiel")
    while not state.is_terminal():
        digest.add(np.array(state.observation_tensor(0), np.float32), state.legal_actions())
        state.apply_action(chooser.pick(state.legal_actions()))
    return str(digest.add(state.returns()))


def play_gym(env):
    digest, chooser, ended = Digest(), Chooser("gym"), False
    while not ended:
        mask = env.get_wrapper_attr("action_masks")()
        seen, reward, over, truncated, _ = env.step(chooser.pick_masked(mask))
        digest.add(seen, [round(reward, 6) + 0.0, over, truncated])
        ended = over or truncated
    return str(digest)


def step_vector(envs, chooser):
    return envs.step(np.array([chooser.pick_masked(mask) for mask in envs.action_masks()]))


def play_vector(envs):
    digest, chooser = Digest(), Chooser("vector")
    for _ in range(200):
        *arrays, _ = step_vector(envs, chooser)
        digest.add(*arrays)
    return str(digest)


def play_with_rivals(envs):
    """Agents may come to move otherwise, so only the games as they stand are in the digest."""
    digest, chooser = Digest().add(envs.action_masks()), Chooser("rivals")
    while not step_vector(envs, chooser)[2].any():
        pass
    return str(digest)


PLAYERS = {
    "game": play_on,
    "batch": lambda batch: choose_in_batch(batch, 400),
    "pool": play_pool,
    "aec": play_env,
    "parallel": play_parallel,
    "spiel": play_open_spiel,
    "gym": play_gym,
    "vector": play_vector,
    "sb3": play_vector,
    "rivals": play_with_rivals,
}


def play(name, data):
    return PLAYERS[name.partition("-")[0]](pickle.loads(data))
