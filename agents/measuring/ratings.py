"""Ratings from the order in which seats finish, by OpenSkill's Plackett-Luce model."""

from collections.abc import Iterable
from typing import NamedTuple

from openskill.models import PlackettLuce

from agents.matches.outcomes import GameResult


class Rating(NamedTuple):
    """An agent's strength and its uncertainty. All start at 25, and only gaps mean anything."""

    mu: float
    sigma: float


def rate_agents(games: Iterable[GameResult]) -> dict[str, Rating]:
    """The strongest first."""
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
