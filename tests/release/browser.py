"""`anachrony play` in a process of its own, and a person at its pages."""

import html
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import anachrony_env as an


class Browser:
    """A person at the pages, who knows only what they show."""

    def __init__(self, address):
        self.address = address
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        self.open("")

    def open(self, route, data=None):
        with self.opener.open(urljoin(self.address, route), data, timeout=300) as answer:
            self.page = answer.read().decode()
        return self.page

    def post(self, route, **fields):
        hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="(\w+)"', self.page))
        return self.open(route, urlencode(hidden | fields, doseq=True).encode())

    def legal_actions(self):
        names = re.findall('name="move" value="(.*?)"', self.page)
        return sorted({an.action_id(html.unescape(name)) for name in names})

    def play(self, chooser):
        self.post("move", move=an.action_name(chooser.act(self)))


@contextmanager
def table(*arguments):
    """`anachrony play` on a free port of this computer."""
    command = [sys.executable, "-m", "anachrony_app", "play", "--no-browser", "--port", "0"]
    command += map(str, arguments)
    # From there, the server runs the same copy of the package as this process.
    root = Path(an.__file__).parents[1]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=root) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/\S*", server.stdout.readline())
            assert address, "the table did not start"
            yield Browser(address[0])
        finally:
            server.terminate()
