"""Ratings from the order in which seats finish: within one run, or anchored to frozen agents."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import permutations
from math import log
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from openskill.models import PlackettLuce
from scipy.special import expit, log_expit

from agents.matches.outcomes import GameResult
from agents.measuring.estimates import Z_SQUARED, Estimate
from agents.measuring.tables import ResultTable, TableColumn

REFERENCES = {
    "random": 0,
    "greedy": 1320,
    "heuristic": 2580,
    "champion-v1": 3320,
    "champion-search-v1": 3430,
    "champion-v2": 3460,
    "champion-search-v2": 3590,
    "champion-policy-v1": 3440,
}
"""The frozen agents and their ratings, which define the scale and so never change."""
PRIOR_MEAN, PRIOR_DEVIATION = REFERENCES["heuristic"], 1500
"""A weak prior, which keeps the rating of an agent that wins or loses every game finite."""
_ELO_UNIT = 400 / log(10)


class Rating(NamedTuple):
    """An agent's strength and its uncertainty. All start at 25, and only gaps mean anything."""

    mu: float
    sigma: float


def rate_agents(games: Iterable[GameResult]) -> dict[str, Rating]:
    """By OpenSkill's Plackett-Luce model. The strongest first."""
    model = PlackettLuce(tau=0.0)  # an agent's strength does not drift
    ratings: dict[str, Rating] = {}
    for game in games:
        before = [
            ratings.setdefault(seat.agent, Rating(model.mu, model.sigma)) for seat in game.seats
        ]
        finishes = [(seat.win, seat.score) for seat in game.seats]
        ranks = [float(sum(other > finish for other in finishes)) for finish in finishes]
        after = model.rate([[model.rating(*rating)] for rating in before], ranks)
        # An agent in several seats learns from each of them.
        for seat, old, (new,) in zip(game.seats, before, after, strict=True):
            mu, sigma = ratings[seat.agent]
            ratings[seat.agent] = Rating(mu + new.mu - old.mu, sigma * new.sigma / old.sigma)
    return dict(sorted(ratings.items(), key=lambda item: -item[1].mu))


def rate_anchored(games: Iterable[GameResult], fixed: Mapping[str, float]) -> dict[str, Estimate]:
    """Elo ratings by the Bradley-Terry model, with those in `fixed` held. The strongest first.

    A fixed rating has no interval. An estimate's size is the seeds of its agent, for each rival.
    """
    from scipy.optimize import minimize  # slow to import

    agents, wins = _wins_by_seed(games)
    free = np.array([agent not in fixed for agent in agents], np.bool_)
    strengths = np.array([fixed.get(agent, PRIOR_MEAN) for agent in agents]) / _ELO_UNIT
    centre, precision = PRIOR_MEAN / _ELO_UNIT, (_ELO_UNIT / PRIOR_DEVIATION) ** 2

    def leads(unknown: NDArray[np.float64]) -> NDArray[np.float64]:
        strengths[free] = unknown
        return np.asarray(strengths[:, None] - strengths)

    def loss(unknown: NDArray[np.float64]) -> float:
        prior = precision * np.square(unknown - centre).sum() / 2
        return float(prior - (wins * log_expit(leads(unknown))).sum())

    halves = np.zeros(len(agents))
    if free.any():
        chances = expit(leads(minimize(loss, strengths[free], method="BFGS", jac="3-point").x))
        weights = (wins + wins.T) * chances * (1 - chances)
        information = (np.diag(weights.sum(axis=1) + precision) - weights)[np.ix_(free, free)]
        halves[free] = np.sqrt(Z_SQUARED * np.diag(np.linalg.inv(information))) * _ELO_UNIT
    sizes, ratings = (wins + wins.T).sum(axis=1).round().astype(int).tolist(), {}
    for agent, value, half, size in zip(
        agents, (strengths * _ELO_UNIT).tolist(), halves.tolist(), sizes, strict=True
    ):
        if agent in fixed:
            ratings[agent] = Estimate(fixed[agent], None, None, size)
        else:
            ratings[agent] = Estimate(value, value - half, value + half, size)
    return dict(sorted(ratings.items(), key=lambda item: -item[1].value))


def rating_tables(
    ratings: Mapping[str, Rating], anchored: Mapping[str, Estimate]
) -> list[ResultTable]:
    agent = TableColumn("agent", "Agent")
    own = agent, TableColumn("mu", "Rating", "fine"), TableColumn("sigma", "Sigma", "fine")
    elo = agent, TableColumn("rating", "Elo", "count"), TableColumn("basis", "Basis")
    return [
        ResultTable(
            *("ratings", "Ratings within this run (OpenSkill, Plackett-Luce)", own),
            [(name, *rating) for name, rating in ratings.items()],
        ),
        ResultTable(
            *("anchored_ratings", "Ratings anchored to frozen agents", elo),
            [(n, r, "frozen" if r.low is None else "these games") for n, r in anchored.items()],
        ),
    ]


def _wins_by_seed(games: Iterable[GameResult]) -> tuple[list[str], NDArray[np.float64]]:
    """How often each agent finished ahead of each other. A seed's games count as one together."""
    outcomes: defaultdict[tuple[str, str, int], list[float]] = defaultdict(list)
    for game in games:
        for one, other in permutations(game.seats, 2):
            if one.agent != other.agent:
                ours, theirs = (one.win, one.score), (other.win, other.score)
                outcome = 0.5 if ours == theirs else float(ours > theirs)
                outcomes[one.agent, other.agent, game.seed].append(outcome)
    agents = list(dict.fromkeys(agent for agent, _, _ in outcomes))
    wins = np.zeros((len(agents), len(agents)))
    for (agent, rival, _), shares in outcomes.items():
        wins[agents.index(agent), agents.index(rival)] += fmean(shares)
    return agents, wins
