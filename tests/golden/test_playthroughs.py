import pytest

from tests.golden.playthroughs import GAMES, file_of, text_of


@pytest.mark.parametrize("name", GAMES)
def test_the_game_is_played_as_before(name):
    stored = file_of(name).read_text(encoding="utf-8").splitlines()
    assert text_of(name).splitlines() == stored, "if the change is meant, run `make golden`"


@pytest.mark.parametrize(
    ("name", "events"),
    [
        ("four_players", ["builds", "evacuates", "+1 Time Travel step", "+1 Anomaly"]),
        ("solo", ["Chronobot builds", "Chronobot warps"]),
        ("revised_chronobot", ["Reboot", "fails, as", "set of four Resources", "Discards a"]),
        ("chronossus", ["Solo Objective", "Exhausted core", "so it passes"]),
        ("chronossus_doomsday", ["claiming", "it marks", "Action tile on slot", "Seal Fate moves"]),
        ("chronossus_pioneers_guardians", ["Autoleap", "Acquire Guardian", "Upgrades its"]),
        ("doomsday", ["+1 Experiment", "moves to step", "Trajectory die"]),
        ("pioneers", ["succeeds at", "fails at", "Power Upgrade", "Sensor Upgrade"]),
        ("guardians", ["+1 Guardian", "with a Guardian"]),
        ("variants", ["Draft card", "Draft Most", "tile first"]),
    ],
)
def test_a_playthrough_shows_what_it_is_for(name, events):
    stored = file_of(name).read_text(encoding="utf-8")
    assert [event for event in events if event not in stored] == []
