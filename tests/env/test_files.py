import os
import re
from typing import Annotated

import pytest
from pydantic import AfterValidator, BaseModel

import anachrony_env as an
from anachrony_env.io import reading, writing
from anachrony_env.io.formats import Format
from anachrony_env.io.spelling import lookup
from anachrony_env.io.validating import validated
from tests import fuzz

pytestmark = pytest.mark.filterwarnings("ignore::anachrony_env.config.StandInWarning")

READERS = {
    "position-v1.json": lambda path: bytes(an.Game.load(path).state),
    "components-v1.toml": lambda path: an.GameConfig(components=path).printed.fingerprint,
    "game-v1.toml": lambda path: an.GameConfig.from_dict(reading.read_toml(path)),
}


def _title_case(text):
    return re.sub(r'"[a-z_]+"', lambda name: name[0].replace("_", " ").title(), text)


SAVES = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "Notepad's UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 converted with its UTF-8 mark": lambda text: f"\ufeff{text}".encode("utf-16"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "title case": lambda text: _title_case(text).encode(),
    "hyphens": lambda text: text.replace("_", "-").encode(),
}


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("save", SAVES)
def test_a_file_means_the_same_however_it_was_saved(tmp_path, name, save):
    path = tmp_path / "Mes jeux d'été" / name
    path.parent.mkdir()
    path.write_bytes(SAVES[save]((fuzz.SAMPLES / name).read_text()))
    assert READERS[name](path) == READERS[name](fuzz.SAMPLES / name)


@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["unmarked", "marked"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("text", ["", "1", "\né = '🎲'\n"])
def test_every_unicode_encoding_is_read(text, encoding, mark):
    assert reading.decode((mark + text).encode(encoding), "source") == text


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a = '\xe9'", "byte 5 is not UTF-8 text"),
        ("a = 1".encode("utf-16") + b"2", "byte 12 is not UTF-16-LE text"),
        (b"a = 1\na = 2", "not valid TOML"),
        (b"a = " + b"[" * 40, "nested deeper than the limit of 32"),
        (b"a." * 40 + b"a = 1", "nested deeper than the limit of 32"),
        (b"a." * 500_000 + b"a = 1", "nested deeper than the limit of 32"),
        (b"a = " + b"9" * 5000, "not valid TOML"),
        (b"#" * (2**20 + 1), "larger than the limit"),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_a_bad_toml_file_is_refused_with_its_name(tmp_path, data, message):
    (tmp_path / "a.toml").write_bytes(data)
    with pytest.raises(an.AnachronyError, match=rf"a\.toml: {message}"):
        reading.read_toml(tmp_path / "a.toml")


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"a": 1, "a": 2}', "given twice"), ("[NaN]", "not a number"), ("[" * 33, "nested deeper")],
)
def test_ambiguous_json_is_refused(text, message):
    with pytest.raises(an.AnachronyError, match=f"^source: .*{message}"):
        reading.parse_json(text, "source")


def test_what_is_inside_a_string_is_left_alone():
    assert reading.parse_json(f'[\xa0"{"[" * 99}\xa0"]', "source") == ["[" * 99 + "\xa0"]


def test_what_is_not_a_file_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    causes = {"pipe": "not an ordinary file", "": "a folder", "gone": "No such", "\0": "null"}
    for name, cause in causes.items():
        with pytest.raises(an.AnachronyError, match=f"cannot be read: .*{cause}"):
            reading.read_text(tmp_path / name)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    writing.write_atomically(tmp_path / "a", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(an.AnachronyError, match="a: cannot be written: No space"):
        writing.write_atomically(tmp_path / "a", "new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]


def test_a_write_keeps_a_link_and_the_permissions(tmp_path):
    file, link = tmp_path / "private", tmp_path / "link"
    file.touch(0o600)
    link.symlink_to(file)
    writing.write_atomically(link, "new")
    assert link.is_symlink()
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_write_never_replaces_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(an.AnachronyError, match="not an ordinary file"):
        writing.write_atomically(tmp_path / "pipe", "new")
    assert (tmp_path / "pipe").is_fifo()


def test_a_files_name_may_start_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    an.Game(seed=3).save("~draft.json")
    assert an.Game.load("~draft.json").seed == 3


@pytest.mark.parametrize("name", [None, 3])
def test_what_is_no_files_name_is_refused(name):
    for use in (an.Game.load, an.Game(seed=0).save):
        with pytest.raises(an.AnachronyError, match="expected the name of a file"):
            use(name)


class Shelf(BaseModel):
    counts: dict[str, list[int]]
    owner: Annotated[str, AfterValidator(lambda name: lookup("Path", name, ["harmony"]))] = ""


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({}, "shelf.counts: Field required"),
        ({"counts": {"a\x1b": [1, None]}}, "shelf.counts.a .1: .* integer, not None"),
        ({"counts": {}, "owner": "x"}, "shelf.owner: unknown Path 'x'; did you mean 'harmony'."),
        (3, "shelf: .*, not 3"),
    ],
)
def test_data_that_fails_its_model_is_refused_by_key_and_cause(data, message):
    with pytest.raises(an.ConfigError, match=f"^{message}$"):
        validated(Shelf, data, an.ConfigError, "shelf.")


def test_a_version_in_two_spellings_is_refused():
    with pytest.raises(an.AnachronyError, match="format_version: given twice"):
        Format("x").read({"format": "x", "format_version": 2, "Format Version": 1})


@pytest.mark.parametrize(
    ("fuzzer", "seeds"),
    [
        (fuzz.positions, 200),
        (fuzz.components, 8),
        (fuzz.solo_components, 8),
        (fuzz.configs, 60),
        (fuzz.texts, 80),
    ],
)
def test_whatever_a_loader_accepts_can_be_played_to_the_end(fuzzer, seeds):
    assert sum(map(fuzzer, range(seeds))) >= seeds / 10
