"""The browser table: whole pages made on the server, and one form post for each click."""

import errno
import logging
import re
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from flask import Flask, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict
from werkzeug.serving import BaseWSGIServer, make_server

from anachrony_app.table import form
from anachrony_app.table.controller import GameController, Hint
from anachrony_app.table.menu import button, menu
from anachrony_app.table.players import HUMAN
from anachrony_app.table.reviews import BackgroundReview
from anachrony_env import AnachronyError, GameConfig
from anachrony_env.components import Components
from anachrony_env.records import GameRecord
from anachrony_env.render import facts, table_svg, words
from anachrony_env.render.words.ending import ending, era_warning
from anachrony_env.render.words.slots import exosuit_slots

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8765
STALE = "That page was out of date, so nothing was changed."

_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?", re.IGNORECASE | re.ASCII)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; "
        "img-src data:; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; "
        "base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Pages:
    """The views. `notice` is shown once, on the next page."""

    def __init__(
        self, controller: GameController, components: Components | None, notice: str
    ) -> None:
        self.controller, self.components, self.notice = controller, components, notice
        self._review: BackgroundReview | None = None

    def table(self, hint: Hint | None = None) -> str:
        if (snapshot := self.controller.snapshot) is None:
            return self.new_game()
        game = snapshot.game
        # Only a click on this position's cover, or on the page under it, is answered with a secret.
        # Nothing is remembered, so neither an address nor an older page leads to one.
        covered = snapshot.needs_cover and request.form.get("uncover") != self.controller.ticket
        return self._page(
            "table.html",
            snapshot=snapshot,
            game=game,
            covered=covered,
            picture=table_svg(game, None if covered else snapshot.viewer, snapshot.names),
            seats=[words.seat_name(game.state, seat) for seat in range(game.state.seat_count)],
            places=menu(game) if snapshot.awaits_person and not covered else [],
            log=[] if covered else snapshot.lines_from(0),
            unseen=len(snapshot.lines_from(snapshot.first_unseen)) if snapshot.first_unseen else 0,
            hint=None if covered else hint,
            slots=exosuit_slots(game, snapshot.viewer),
            warning=era_warning(game),
            ending=ending(game),
            button=partial(button, game),
            facts=facts,
        )

    def new_game(self, values: MultiDict[str, str] | None = None) -> str:
        snapshot = self.controller.snapshot
        last = (
            (snapshot.record.config, snapshot.record.players)
            if snapshot
            else (GameConfig(1), (HUMAN,))
        )
        return self._page(
            "new.html",
            values=values or form.filled(*last),
            components=self.components,
            **form.offers(self.components),
        )

    def _page(self, template: str, **context: object) -> str:
        notice, self.notice = self.notice, ""
        return render_template(
            template, controller=self.controller, notice=notice, words=words, **context
        )

    def start(self) -> ResponseReturnValue:
        def begin() -> None:
            self.notice = self.controller.start(*form.read(request.form, self.components))

        return self._click(begin, partial(self.new_game, form.refilled(request.form)))

    def move(self) -> ResponseReturnValue:
        return self._click(lambda: self.controller.play(request.form.get("move", "")), self.table)

    def uncover(self) -> ResponseReturnValue:
        return self._click(self.table, self.table)

    def undo(self) -> ResponseReturnValue:
        return self._click(self.controller.undo, self.table)

    def retry(self) -> ResponseReturnValue:
        return self._click(lambda: None, self.table)

    def hint(self) -> ResponseReturnValue:
        return self._click(lambda: self.table(self.controller.hint()), self.table)

    def _click(
        self, act: Callable[[], str | None], refusal: Callable[[], str]
    ) -> ResponseReturnValue:
        """Do what a page asks, unless the game has moved on since that page was made."""
        if request.form.get("ticket") != self.controller.ticket:
            self.notice = STALE
            return refusal(), 409
        try:
            if answer := act():
                return answer
        except AnachronyError as error:
            self.notice = str(error)
            return refusal(), 400
        self.let_agents_play()
        return redirect(url_for("table"), 303)

    def let_agents_play(self) -> None:
        try:
            if self.controller.snapshot:
                self.controller.let_agents_play()
        except AnachronyError as error:
            self.notice = str(error)

    def record(self) -> ResponseReturnValue:
        name = {"Content-Disposition": "attachment; filename=anachrony-game.json"}
        return Response(self._finished().to_json(), mimetype="application/json", headers=name)

    def review(self) -> ResponseReturnValue:
        record = self._finished()
        if self._review is None or self._review.record != record:
            self._review = BackgroundReview(record)
        if not self._review.page.done():
            return render_template("reviewing.html"), 202
        try:
            # The page brings its own policy, which allows its one script and no request.
            return self._review.page.result(), {"Content-Security-Policy": "frame-ancestors 'none'"}
        except AnachronyError as error:
            self._review = None
            self.notice = f"The game cannot be reviewed: {error}"
            return self.table(), 400

    def _finished(self) -> GameRecord:
        snapshot = self.controller.snapshot
        if snapshot is None or not snapshot.game.is_over:
            abort(409, "This holds every seat's secrets, so it waits until the game is over.")
        return snapshot.record


def create_app(
    controller: GameController, components: Components | None = None, notice: str = ""
) -> Flask:
    app, pages, lock = Flask(__name__), Pages(controller, components, notice), threading.Lock()
    app.config["MAX_CONTENT_LENGTH"] = 2**16
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    pages.let_agents_play()

    def under_lock(view: Callable[[], ResponseReturnValue]) -> ResponseReturnValue:
        with lock:
            return view()

    routes: list[tuple[str, str, Callable[[], ResponseReturnValue]]] = [
        ("GET", "/", pages.table),
        ("GET", "/new", pages.new_game),
        ("GET", "/record", pages.record),
        ("GET", "/review", pages.review),
        ("POST", "/new", pages.start),
        ("POST", "/move", pages.move),
        ("POST", "/uncover", pages.uncover),
        ("POST", "/undo", pages.undo),
        ("POST", "/hint", pages.hint),
        ("POST", "/retry", pages.retry),
    ]
    for method, url, view in routes:
        app.add_url_rule(url, view.__name__, partial(under_lock, view), methods=[method])

    @app.before_request
    def refuse_other_sites() -> None:
        # Any port is accepted, so that forwarding works. The name still stops DNS rebinding.
        own = request.headers.get("Host", "")
        if not _OWN_HOST.fullmatch(own):
            abort(403, "This table answers only to localhost and 127.0.0.1.")
        if request.headers.get("Origin") not in (None, f"http://{own}"):
            abort(403, "This table answers only to its own pages.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in _HEADERS.items():
            if name != "Content-Security-Policy" or name not in response.headers:
                response.headers[name] = value
        return response

    return app


def listen(port: int | None) -> socket.socket:
    """A socket on loopback. With no port, the usual one if it is free, and otherwise any."""
    if port is None:
        with suppress(AnachronyError):
            return listen(USUAL_PORT)
    try:
        return socket.create_server((LOOPBACK, port or 0))
    except OSError as error:
        cause = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
        raise AnachronyError(f"cannot listen on port {port}: {cause}") from None


def server_for(app: Flask, listener: socket.socket) -> BaseWSGIServer:
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # No line for each request.
    address, port = listener.getsockname()
    return make_server(address, port, app, threaded=True, fd=listener.fileno())
