"""Elo ratings by the Bradley-Terry model: within one run, or anchored to frozen agents."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import log
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.sparse.csgraph import shortest_path
from scipy.special import expit, log_expit

from agents.matches.outcomes import GameResult
from agents.measuring.statistics.estimates import Estimate, Floats, evidence_of_excess
from agents.measuring.statistics.samples import meetings

REFERENCES = {
    "random": 0,
    "greedy": 1320,
    "heuristic": 2580,
    "champion-v1": 3320,
    "champion-search-v1": 3430,
    "champion-v2": 3460,
    "champion-search-v2": 3590,
    "champion-policy-v1": 3440,
    "champion-v3": 3610,
    "champion-search-v3": 3900,
    "champion-policy-v2": 3570,
}
"""The frozen agents and their ratings, which define the scale and so never change."""
_ELO_UNIT = 400 / log(10)
_PULL = 1e-5
"""Towards the fixed ratings. It keeps every fit finite, and is too weak to move a bounded one."""
_PRIOR = (_ELO_UNIT / 1500) ** 2
"""The pull that gives a value to an agent that won or lost all: a deviation of 1,500 Elo."""
_STEPS = 200


def rate_agents(games: Sequence[GameResult], named: Sequence[str]) -> dict[str, Estimate]:
    """Ratings that count from one agent, the strongest first.

    It is the one to which the gaps are best known, and among equals the one that is `named` first.
    """
    agents, wins = _wins_by_seed(games)
    if not agents:
        return {}
    is_ahead = _is_ahead(wins)
    is_named = np.array([agent in named for agent in agents])

    def known_gaps(agent: str) -> tuple[int, int]:
        ahead = is_ahead[agents.index(agent)]
        behind = is_ahead[:, agents.index(agent)]
        return (ahead | behind)[is_named].sum(), (ahead & behind).sum()

    origin = max([*(name for name in named if name in agents), *agents], key=known_gaps)
    return rate_anchored(games, {origin: 0})


def rate_anchored(games: Sequence[GameResult], fixed: Mapping[str, float]) -> dict[str, Estimate]:
    """Ratings with those in `fixed` held, the strongest first. Empty if none of those met a rival.

    A fixed rating has no interval, and one that the games do not bound at all is left out. An
    estimate's size is the games of its agent.
    """
    agents, wins = _wins_by_seed(games)
    is_fixed = np.array([agent in fixed for agent in agents], np.bool_)
    if not is_fixed.any():
        return {}
    given = np.array([fixed.get(agent, 0) for agent in agents]) / _ELO_UNIT
    start = np.where(is_fixed, given, given[is_fixed].mean())
    strengths = _fit(wins.sum(axis=0), start, ~is_fixed, centre=start)
    sizes = Counter(agent for game in games for agent in {seat.agent for seat in game.seats})
    is_ahead = _is_ahead(wins)
    is_bounded = np.asarray(is_ahead[:, is_fixed].any(axis=1) & is_ahead[is_fixed].any(axis=0))
    values = _fit(wins.sum(axis=0), strengths, ~is_bounded, centre=start, pull=_PRIOR)
    ratings = {}
    for place in np.argsort(-values.round(6), kind="stable").tolist():
        agent = agents[place]
        if agent in fixed:
            ratings[agent] = Estimate(fixed[agent], None, None, sizes[agent])
            continue
        low = _lowest_rating(wins, strengths, is_fixed, place)
        # The highest rating is the lowest one in a world where every result is the other way round.
        mirrored = _lowest_rating(wins.transpose(0, 2, 1), -strengths, is_fixed, place)
        high = None if mirrored is None else -mirrored
        if (low, high) != (None, None):
            ratings[agent] = Estimate(float(values[place] * _ELO_UNIT), low, high, sizes[agent])
    return ratings


def _wins_by_seed(games: Iterable[GameResult]) -> tuple[list[str], Floats]:
    """For each seed, the share of their meetings in which one agent finished ahead of another."""
    outcomes: defaultdict[tuple[int, str, str], list[float]] = defaultdict(list)
    for (agent, rival), sample in meetings(games).items():
        for seed, outcome in sample:
            outcomes[seed, agent, rival].append(outcome)
    agents = sorted({agent for _, agent, _ in outcomes})
    rows = {seed: row for row, seed in enumerate(sorted({seed for seed, _, _ in outcomes}))}
    wins = np.zeros((len(rows), len(agents), len(agents)))
    for (seed, agent, rival), shares in outcomes.items():
        wins[rows[seed], agents.index(agent), agents.index(rival)] = fmean(shares)
    return agents, wins


def _is_ahead(wins: Floats) -> NDArray[np.bool_]:
    """Whether a chain of wins leads from one agent to another. Only then is its deficit bounded."""
    return np.asarray(np.isfinite(shortest_path(np.ascontiguousarray(wins.any(axis=0)))))


def _chances(strengths: Floats) -> Floats:
    return np.asarray(expit(strengths[:, None] - strengths))


def _information(wins: Floats, strengths: Floats, pull: float = _PULL) -> Floats:
    chances = _chances(strengths)
    weights = (wins + wins.T) * chances * chances.T
    return np.asarray(np.diag(weights.sum(axis=1) + pull) - weights)


def _fit(
    wins: Floats, start: Floats, free: NDArray[np.bool_], centre: Floats, pull: float = _PULL
) -> Floats:
    """The likeliest strengths, by Newton's method. Only the `free` ones move from `start`."""

    def loss(strengths: Floats) -> float:
        prior = pull * np.square(strengths - centre).sum() / 2
        return float(prior - (wins * log_expit(strengths[:, None] - strengths)).sum())

    strengths = start.copy()
    step = np.zeros(len(start))
    for _ in range(_STEPS * free.any()):
        surplus = (wins - (wins + wins.T) * _chances(strengths)).sum(axis=1)
        slope = surplus - pull * (strengths - centre)
        information = _information(wins, strengths, pull)
        step[free] = np.linalg.solve(information[free][:, free], slope[free])
        while np.abs(step).max() > 0.5 and loss(strengths + step) > loss(strengths):
            step /= 2
        strengths += step
        if np.abs(step).max() < 1e-7:
            break
    return strengths


def _lowest_rating(
    wins: Floats, fitted: Floats, is_fixed: NDArray[np.bool_], agent: int
) -> float | None:
    """Below it, the agent has won too often, by the test that gives a win rate its interval."""
    if not _is_ahead(wins)[agent, is_fixed].any():
        return None
    others = ~is_fixed & (np.arange(len(fitted)) != agent)
    total = wins.sum(axis=0)
    met = wins + wins.transpose(0, 2, 1)

    def evidence(strength: float) -> float:
        strengths = fitted.copy()
        strengths[agent] = strength
        strengths = _fit(total, strengths, others, centre=fitted)
        # The other free agents move with this one, so a win over them says less about it.
        information = _information(total, strengths)[others]
        follows = np.zeros(len(fitted))
        follows[others] = np.linalg.solve(information[:, others], -information[:, agent])
        follows[agent] = 1
        worth = np.maximum(follows[:, None] - follows, 0)
        chances = _chances(strengths)
        excesses = ((wins - met * chances) * worth).sum(axis=(1, 2))
        worst = -(met.max(axis=0) * chances * worth).max()  # one more loss, the costliest
        return evidence_of_excess(np.append(excesses, worst), np.ones(len(wins) + 1))

    inside = float(fitted[agent])
    for _ in range(_STEPS):
        if evidence(inside - 1) > 0:
            return float(brentq(evidence, inside - 1, inside, xtol=1e-6) * _ELO_UNIT)
        inside -= 1
    return None
