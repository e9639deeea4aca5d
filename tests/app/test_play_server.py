import html
import re
import sys

import pytest

pytest.importorskip("flask", reason="needs the ui extra")

import agents
from anachrony_app.table import server
from anachrony_app.table.menu import menu
from anachrony_app.table.players import AvailableAgents
from anachrony_env import AnachronyError, Game, GameConfig, records
from anachrony_env.config import MODULES
from anachrony_env.records import GameRecord
from anachrony_env.render import facts, words
from anachrony_env.rules.vocabulary import Do
from tests.app.tables import BOTS, MARKUP, Client, Faulty, Modest, Unseeded
from tests.render.test_names import FAMILY

pytestmark = pytest.mark.filterwarnings("ignore::anachrony_env.config.StandInWarning")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "game.json"


@pytest.fixture
def client(file):
    client = Client(file)
    assert client.start("random") == 200
    return client


def test_a_game_with_every_module_ends_in_a_score_sheet_and_a_record(file):
    client = Client(file)
    variants = ["alternate_timeline", "starting_asset_draft", "endgame_condition_draft"]
    client.start("random", "random", "random", modules=list(MODULES), variants=variants)
    assert "stand-ins" in client.page
    assert client.http.get("/record").status_code == client.http.get("/review").status_code == 409
    assert 'id="review"' not in client.page
    while client.moves:
        game = client.controller.current.game
        assert sorted(client.moves) == sorted(map(game.action_name, game.legal_actions()))
        client.play()
    record = GameRecord.from_json(client.http.get("/record").text)
    assert record == GameRecord.load(file)
    assert record.config.modules == MODULES
    total = re.search("<th>Total</th>(.*)", client.page)[1]
    assert [int(vp) for vp in re.findall(r"-?\d+", total)] == record.last_position().scores()


def test_every_legal_move_has_one_button_and_none_overlap():
    game, agent = Game(GameConfig(4, modules=MODULES), 0), agents.load("random")
    while not game.is_over:
        places = menu(game)
        rows = [row for place in places for row in place.rows.values()]
        buttons = [button for row in rows + [place.buttons for place in places] for button in row]
        assert sorted(button.move for button in buttons) == game.legal_actions()
        assert all(len({button.column for button in row}) == len(row) for row in rows)
        game.step(agent.act(game))


def test_the_form_sets_every_option(file):
    client = Client(file)
    seats = {"player0": "greedy", "player1": "human", "name1": "Ada", "paths0": "progress"}
    seats |= {"leaders1": "zaida", "evacuations1": "natures_resurgence"}
    client.start(players=2, side="B", variants="tight_council", seed=7, **seats)
    record = GameRecord.load(file)
    assert (record.players, record.seed) == (("greedy", "human: Ada"), 7)
    assert record.config == GameConfig(
        2,
        ["progress", None],
        [None, "zaida"],
        [None, "natures_resurgence"],
        "B",
        [],
        "tight_council",
    )
    assert 'value="zaida" selected' in client.open("/new")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"players": "many"}, "Players: expected a whole number"),
        ({"players": 10**9}, "from 1 to 4"),
        ({"seed": -1}, "Seed must be"),
        ({"modules": "doomsday"}, "A solo game cannot use Doomsday against the Chronobot"),
        (
            {"paths0": "harmony", "leaders0": "wolfe"},
            "Seat 0: the Leader Wolfe belongs to Dominance",
        ),
        ({"players": 2, "paths0": "harmony", "leaders1": "zaida"}, "cannot both play Harmony"),
        ({"leaders0": "wolfe", "evacuations0": "masters_of_time"}, "Time belongs to Salvation"),
        ({"players": 3, "variants": "tight_council"}, "Tight Council needs 1 or 2 players"),
        ({"players": 2, "difficulty": "expert"}, "Expert is for solo games"),
        ({"challenges": "no_leader"}, "Challenges are for solo games against"),
        ({"opponent": "chronossus", "challenges": "tokens_score"}, "Tokens score needs Pioneers"),
        ({"opponent": "chronossus", "action_tiles": "c01"}, "Action tiles: expected"),
        ({"handicap": "lots"}, "Handicap: expected a whole number"),
        ({"player0": "random"}, "At least one seat must be played by a person."),
        ({"name0": "x" * 41}, "at most 40 characters"),
        ({"players": 2, "player1": "heuristik"}, "did you mean 'heuristic'"),
    ],
)
def test_a_bad_form_names_the_cause_and_changes_nothing(client, file, fields, cause):
    saved = file.read_bytes()
    assert client.start(**fields) == 400
    assert cause in client.notice
    assert not set(client.notice) & set("[]=_")
    assert file.read_bytes() == saved
    assert list(file.parent.iterdir()) == [file]


def test_neither_a_request_nor_a_save_loads_code_or_files(client, file, tmp_path, monkeypatch):
    (tmp_path / "uninvited.py").write_text("class Bot:\n    def act(self, game): return 0\n")
    (tmp_path / "values.toml").write_text("not read")
    monkeypatch.syspath_prepend(tmp_path)
    for spec in ("uninvited:Bot", str(tmp_path / "values.toml"), "mcts@1000000"):
        assert client.start(spec) == 400
        assert "name it on the command line" in client.notice
    assert client.start("random", components=str(tmp_path / "values.toml")) == 200
    file.write_text(file.read_text().replace('"random"', '"uninvited:Bot"'))
    with pytest.raises(AnachronyError, match=r"game\.json: unknown agent 'uninvited:Bot'"):
        Client(file)
    assert "uninvited" not in sys.modules


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "table.example"},
        {"Host": "localhost.example"},
        {"Host": "table.example", "Origin": "http://table.example"},
        {"Origin": "http://table.example"},
        {"Origin": "http://localhost:81"},
        {"Origin": "null"},
    ],
)
def test_foreign_hosts_and_origins_are_refused(client, file, headers):
    saved = file.read_bytes()
    for url in ("/", "/static/table.js"):
        assert client.http.get(url, headers=headers).status_code == 403
    assert client.post("/move", headers, move=client.moves[0]) == 403
    assert file.read_bytes() == saved


def test_it_listens_on_loopback_and_reports_a_busy_port():
    with server.listen(0) as listener:
        address, port = listener.getsockname()
        assert address == "127.0.0.1"
        with pytest.raises(AnachronyError, match=f"port {port}: it is in use"):
            server.listen(port)


def test_a_stale_or_doubled_click_changes_nothing(client, file):
    client.play(2)
    old, move = client.hidden["ticket"], client.moves[0]
    client.post("/move", move=move)
    # An undo brings the position back, but not the page that showed it.
    client.post("/undo")
    saved = file.read_bytes()
    for url in ("/move", "/undo", "/hint", "/retry", "/new"):
        for ticket in (old, ""):
            assert client.post(url, ticket=ticket, move=move, players=1) == 409
            assert client.notice == server.STALE
    assert file.read_bytes() == saved


@pytest.mark.parametrize("move", ["", "pass", "no such move"])
def test_an_illegal_move_changes_nothing(client, file, move):
    saved = file.read_bytes()
    assert client.post("/move", move=move) == 400
    assert file.read_bytes() == saved


def test_a_restart_shows_the_same_page_and_plays_on_alike(client, file, tmp_path):
    client.play(6)
    (copy := tmp_path / "copy.json").write_bytes(file.read_bytes())
    again = Client(copy)
    assert again.page.replace(again.controller.ticket, client.controller.ticket) == client.page
    for each in (client, again):
        each.play(6)
        each.post("/undo")
    assert copy.read_bytes() == file.read_bytes()


def test_undo_steps_back_through_your_choices_and_the_same_moves_meet_the_same_replies(file):
    client = Client(file, f"{BOTS}:Unseeded")
    client.start(f"{BOTS}:Unseeded", "random")
    saves = [file.read_bytes()]
    for _ in range(8):
        client.play()
        client.post("/hint")
        saves.append(file.read_bytes())
    for saved in saves[-2::-1]:
        client.post("/undo")
        assert file.read_bytes() == saved
    assert client.post("/undo") == 400
    client.play(8)
    assert file.read_bytes() == saves[-1]


def test_an_agent_sees_neither_the_streams_nor_your_sealed_warp(file, monkeypatch):
    # Straight to the agent, since a custom bot would get a second redrawn copy anyway.
    monkeypatch.setattr(type(agents.load("random")), "act", lambda _, game: Unseeded().act(game))
    monkeypatch.setattr(Unseeded, "shown", [])
    client = Client(file)
    client.start("random", seed=123456789)
    game = client.controller.current.game
    while game.state.task.kind != Do.WARP or facts.secrets_of(game, 1, 0).warp:
        client.play()
        game = client.controller.current.game
    views = set()
    for move in client.moves[:3]:
        Unseeded.shown.clear()
        client.post("/move", move=move)
        assert bytes(Unseeded.shown[0].state.streams.key) != bytes(game.state.streams.key)
        assert Unseeded.shown[0].seed != 123456789
        views.add(bytes(Unseeded.shown[0].state))
        client.post("/undo")
    assert len(views) == 1


def test_the_page_is_the_same_whatever_the_seed_and_another_seats_sealed_warp(file):
    config, agent = GameConfig(2), agents.load("random")
    game, actions = Game(config, 0), []
    while game.state.task.kind != Do.WARP:
        actions.append(agent.act(game))
        game.step(actions[-1])
    players = ["random", "human"] if game.seat == 0 else ["human", "random"]
    pages = set()
    for seed, warp in enumerate(game.legal_actions()[:3]):
        moves = GameRecord.from_actions(config, 0, [*actions, warp]).moves
        GameRecord(config, moves, tuple(players), seed).save(file)
        client = Client(file)
        pages.add(client.page.replace(client.controller.ticket, ""))
    assert len(pages) == 1
    assert "Chooses Warp tiles in secret" in pages.pop()


def test_people_who_share_a_screen_see_only_their_own_draft(file):
    client = Client(file)
    client.start("human", variants="starting_asset_draft")
    for _ in range(2):
        game = client.controller.current.game
        mine = facts.secrets_of(game, game.seat, game.seat).hand
        other = facts.secrets_of(game, 1 - game.seat, 1 - game.seat)
        assert not client.moves
        assert not any(card in client.page for card in mine)
        client.uncover()
        assert all(card in client.page for card in mine)
        assert not any(card in client.page for card in other.hand + other.picks)
        client.play()


def test_there_is_a_cover_before_every_secret_choice_and_before_no_other(file):
    client = Client(file)
    drafts = ["starting_asset_draft", "endgame_condition_draft"]
    client.start("human", "random", name0="Ada", paths1="progress", variants=drafts)
    kinds = set()
    while (game := client.controller.current.game).era < 3:
        assert client.is_covered == (game.state.task.kind in (Do.WARP, Do.DRAFT))
        if client.is_covered:
            kinds.add(game.state.task.kind)
            assert not client.moves
            assert f"I am <bdi>{('Ada', 'Progress')[game.seat]}</bdi>" in client.page
            client.uncover()
        client.play()
    assert kinds == {Do.WARP, Do.DRAFT}


def test_no_address_old_page_or_undo_uncovers_a_hand(file):
    client = Client(file)
    client.start("human", variants="starting_asset_draft")
    client.uncover()
    old = client.hidden
    client.play()
    client.uncover()
    assert client.post("/hint") == 200
    assert client.moves
    own = client.hidden
    for url in ("/", "/?seat=1", f"/?uncover={own['ticket']}"):
        client.open(url)
        assert client.is_covered
    for url in ("/hint", "/uncover", "/move", "/undo"):
        assert client.post(url, **old) == 409
        assert client.is_covered
    assert client.post("/undo", **own) == 200
    assert client.is_covered
    game = client.controller.current.game
    assert not any(
        card in client.page for card in facts.secrets_of(game, game.seat, game.seat).hand
    )


def test_a_name_is_as_long_as_it_looks(file):
    client = Client(file)
    assert client.start(name0=FAMILY * 40) == 200
    assert GameRecord.load(file).players == (f"human: {FAMILY * 40}",)
    assert FAMILY * 40 in client.open("/new")


def test_the_page_has_the_caveats_of_its_opponents_and_of_a_hint(file):
    client = Client(file, f"{BOTS}:Modest", adviser=f"{BOTS}:Modest")
    client.start(f"{BOTS}:Modest", f"{BOTS}:Modest")
    assert client.page.count("Modest never met &lt;3&gt; players") == 1
    client.start()
    assert "never met" not in client.page
    client.post("/hint")
    assert "Modest never met &lt;1&gt; players" in client.page


def test_the_page_says_when_a_move_was_not_an_agents_own(file, monkeypatch):
    client = Client(file, f"{BOTS}:Modest")
    client.start(f"{BOTS}:Modest")
    assert "no usable answer" not in client.page
    monkeypatch.setattr(Modest, "fallbacks", 2)
    assert "Modest gave no usable answer for 2 moves" in client.open("/")


def test_a_warp_that_brings_more_than_its_tiles_says_so_on_its_button(file):
    game = Game(GameConfig(2, variants=["alternate_timeline"]), 0)
    while game.state.task.kind != Do.WARP or "also" not in words.move_text(
        game, game.legal_actions()[-1]
    ):
        game.step(game.legal_actions()[0])
    small = [b for place in menu(game) for row in place.rows.values() for b in row]
    assert not any("also" in button.text for button in small)


def test_workers_share_a_row_only_if_they_cost_and_give_the_same(file):
    client = Client(file)
    client.start(leaders0="zaida")
    for move in ("power up exosuit", "finish powering up", "warp nothing"):
        client.post("/move", move=move)
    rows = {place.name: place.rows for place in menu(client.controller.current.game)}
    assert [label.split() for label in rows["Purify Water"]] == [["+4", "Water"], ["+3", "Water"]]


def test_the_page_warns_of_the_last_era_and_explains_the_end(file):
    client = Client(file)
    client.start(opponent="chronossus")
    warned = set()
    while client.moves:
        era = client.controller.current.game.era
        warned |= {era} if 'id="warning"' in client.page else set()
        client.play()
    assert 1 not in warned
    assert era in warned
    assert "<li>The game ended" in client.page
    assert client.page.count("<li>Solo Objective") == 3


def test_a_hint_lists_the_best_moves_with_values_and_changes_nothing(client, file):
    client.play(4)
    saved, hint = file.read_bytes(), client.controller.hint()
    values = [float(value.removesuffix(" VP")) for value in hint.moves.values()]
    assert len(values) > 1
    assert values == sorted(values, reverse=True)
    assert client.post("/hint") == 200
    assert "Each number rates the position" in client.page
    for move, value in hint.moves.items():
        text = words.move_text(client.controller.current.game, move)
        assert f"{text}</span> <b>{value}" in html.unescape(client.page)
    assert file.read_bytes() == saved


def test_an_adviser_without_values_still_names_its_move(file):
    client = Client(file, adviser="random")
    client.start()
    assert list(client.controller.hint().moves.values()) == [""]


def test_the_champion_is_the_default_opponent_and_adviser_with_modules_too(file):
    client = Client(file, adviser=None)
    client.start("", modules=list(MODULES))
    assert GameRecord.load(file).players[1] == "champion"
    assert client.controller.hint().adviser == "champion"


def test_a_built_in_agent_is_loaded_once_and_only_when_it_is_used(monkeypatch):
    loaded, load = [], agents.load
    monkeypatch.setattr(agents, "load", lambda name: loaded.append(name) or load(name))
    available = AvailableAgents()
    assert (available.names, loaded) == (list(agents.NAMES), [])
    assert available.agent("greedy", GameConfig()) is available.agent("greedy", GameConfig())
    assert loaded == ["greedy"]


def test_a_file_in_the_working_folder_does_not_replace_a_built_in_agent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "champion-v2").write_text("my notes")
    assert AvailableAgents().agent("champion-v2", GameConfig()).built_in == "champion-v2"


def test_a_failing_agent_is_reported_and_can_be_asked_again(file, monkeypatch):
    client = Client(file, f"{BOTS}:Faulty")
    client.start(f"{BOTS}:Faulty")
    while client.moves:
        client.play()
    assert "Faulty failed: RuntimeError('<b>out of order</b>')" in client.notice
    assert "<b>out" not in client.page
    assert client.post("/move", move="pass") == 400
    monkeypatch.setattr(Faulty, "is_broken", False)
    assert client.post("/retry") == 200
    assert client.moves


def test_a_move_that_cannot_be_saved_is_not_played(client, file, monkeypatch):
    def refuse(path, text):
        raise AnachronyError(f"{path}: cannot be written: No space left on device")

    saved, moves = file.read_bytes(), client.moves
    monkeypatch.setattr(records, "write_atomically", refuse)
    assert client.post("/move", move=moves[0]) == 400
    assert "No space left" in client.notice
    assert client.moves == moves
    assert client.start() == 400
    assert [kept.read_bytes() for kept in file.parent.iterdir()] == [saved]


def test_a_new_game_keeps_the_old_one(client, file):
    saved = file.read_bytes()
    client.start()
    assert "game-1.json" in client.notice
    client.start()
    assert file.with_stem("game-1").read_bytes() == saved


def test_names_stay_text_and_no_page_names_another_site(file):
    client = Client(file)
    client.start(name0=MARKUP)
    for page in (client.page, client.open("/new")):
        assert "&lt;img src=x&gt;" in page
        assert "{{7*7}}" in page
        assert "<img" not in page
        assert re.findall(r"https?://[^\"]*", page) in ([], ["http://www.w3.org/2000/svg"])
    assert "default-src 'none'" in client.http.get("/").headers["Content-Security-Policy"]
