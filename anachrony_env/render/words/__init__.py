"""The game in its own words: moves, decisions and cards."""

from anachrony_env.render.words.cards import (
    card_text,
    collapsing_text,
    condition_text,
    evacuation_text,
    experiment_text,
    space_text,
)
from anachrony_env.render.words.decisions import decision_text
from anachrony_env.render.words.moves import grouped_moves, move_help, move_place, move_text
from anachrony_env.render.words.terms import card_name, seat_name, title

__all__ = [
    "card_name",
    "card_text",
    "collapsing_text",
    "condition_text",
    "decision_text",
    "evacuation_text",
    "experiment_text",
    "grouped_moves",
    "move_help",
    "move_place",
    "move_text",
    "seat_name",
    "space_text",
    "title",
]
