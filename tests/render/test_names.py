"""A player's name stays whole wherever it is shown, and cannot act on what is around it."""

from xml.etree import ElementTree

import pytest

import anachrony_env as an
from anachrony_env.io.spelling import printable
from anachrony_env.records import GameRecord
from anachrony_env.render import table_svg, table_text
from anachrony_env.render.log import log_text

FAMILY = "\U0001f468\u200d\U0001f469\u200d\U0001f467\u200d\U0001f466"
NAMES = {
    "joined emoji": f"Ada {FAMILY}",
    "variation selector": "\U0001f3f3\ufe0f\u200d\U0001f308",
    "skin tone": "\U0001f469\U0001f3fd\u200d\U0001f680",
    "country's flag": "\U0001f1ed\U0001f1fa",
    "region's flag": "\U0001f3f4\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
    "new emoji": "\U0001fae9",
    "Persian": "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627",
    "Sinhala": "\u0dc1\u0dca\u200d\u0dbb\u0dd3",
    "wide space": "\u5c71\u7530\u3000\u592a\u90ce",
}


def everywhere(name):
    record = GameRecord.from_actions(an.GameConfig(1), 0, [], [name])
    record = GameRecord.from_json(record.to_json())
    game = record.last_position()
    picture = ElementTree.fromstring(table_svg(game, 0, [name]))
    return [log_text(record), table_text(game, 0, [name]), "".join(picture.itertext())]


@pytest.mark.parametrize("name", NAMES.values(), ids=NAMES)
def test_a_name_stays_whole(name):
    assert printable(name) == name
    assert all(name in shown for shown in everywhere(name))


@pytest.mark.parametrize(
    "control", "\0\a\r\n\x1b\x7f\x85\x9b\u2028\u202b\u202d\u202e\u2067\ud83d\uffff", ids=ord
)
def test_a_control_or_a_direction_override_becomes_a_space(control):
    assert all("Ada Lovelace" in shown for shown in everywhere(f"Ada{control}Lovelace"))


def test_a_long_name_is_cut_between_its_emoji():
    picture = ElementTree.fromstring(table_svg(an.Game(an.GameConfig(4), 0), 0, [FAMILY * 40] * 4))
    cut = [text for text in picture.itertext() if text.endswith("…") and FAMILY[0] in text]
    assert len(cut) == 4
    assert all(text.replace(FAMILY, "") == "…" for text in cut)
