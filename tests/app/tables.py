"""What the tests of `anachrony play` share."""

import html
import random
import re
from typing import ClassVar

from agents import Agent
from anachrony_app.table.controller import GameController
from anachrony_app.table.players import AvailableAgents

MARKUP = "</text><img src=x>'\"{{7*7}}"
BOTS = "tests.app.tables"


class Unseeded:
    """Never the same twice, and remembers what it was shown."""

    shown: ClassVar[list] = []
    dice = random.Random(0)

    def act(self, game):
        self.shown.append(game)
        return self.dice.choice(game.legal_actions())


class Faulty:
    is_broken = True

    def act(self, game):
        if self.is_broken:
            raise RuntimeError("<b>out of order</b>")
        return game.legal_actions()[0]


class Modest(Agent):
    def act(self, game):
        return game.legal_actions()[0]

    def win_chances(self, game):
        return [1 / game.config.players] * game.config.players

    def caveats(self, config):
        return (f"Modest never met <{config.players}> players",)


class Client:
    """A person at the pages of a freshly started table, who knows only what they show."""

    def __init__(self, file, *given, adviser="greedy"):
        from anachrony_app.table.server import create_app

        self.controller = GameController(AvailableAgents(given, adviser), file)
        self.controller.resume()
        self.http = create_app(self.controller).test_client()
        self.open("/")

    def open(self, url):
        self.page = self.http.get(url).text
        return self.page

    @property
    def hidden(self):
        return dict(re.findall(r'type="hidden" name="(\w+)" value="(\w+)"', self.page))

    @property
    def moves(self):
        return [html.unescape(name) for name in re.findall('name="move" value="(.*?)"', self.page)]

    @property
    def notice(self):
        return html.unescape(re.search('role="alert".*?>(.*?)</p>', self.page)[1])

    def post(self, url, headers=None, **fields):
        answer = self.http.post(
            url, data=self.hidden | fields, headers=headers, follow_redirects=True
        )
        self.page = answer.text
        return answer.status_code

    def start(self, *opponents, **fields):
        seats = {f"player{seat}": name for seat, name in enumerate(opponents, 1)}
        return self.post("/new", **{"players": 1 + len(opponents), "seed": 1} | seats | fields)

    @property
    def is_covered(self):
        return 'id="cover"' in self.page

    def uncover(self):
        ticket = re.search('id="uncover".*value="(.*?)"', self.page)[1]
        assert self.post("/uncover", uncover=ticket) == 200

    def play(self, count=1):
        for _ in range(count):
            assert self.post("/move", move=self.moves[-1]) == 200
