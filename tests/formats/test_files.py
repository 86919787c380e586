import gzip
import os
import stat

import pytest

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, LimitError
from causaldiagrams.formats.files import extension, read_text, write_file


def test_text_loses_its_byte_order_mark_and_carriage_returns(tmp_path):
    (tmp_path / "a").write_bytes("\ufeffé\r\nb\rc\n".encode())
    assert read_text(tmp_path / "a") == "é\nb\nc\n"


@pytest.mark.parametrize(("encoding", "line", "column"), [("latin-1", 2, 4), ("utf-16", 1, 1)])
def test_another_encoding_is_a_located_error(tmp_path, encoding, line, column):
    (tmp_path / "a").write_bytes("one\r\ncafé".encode(encoding))
    with pytest.raises(InputError, match="save the file as UTF-8") as caught:
        read_text(tmp_path / "a")
    assert caught.value.place[1:3] == (line, column)


def test_files_that_cannot_be_read(tmp_path):
    (tmp_path / "alarm.bif.gz").write_bytes(gzip.compress(b"x" * 100)[:-9])
    for name, cause in [
        ("alarm.bif", "did you mean"),
        ("alarm.bif.gz", "damaged"),
        ("", "folder"),
        ("\0", "null"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_text(tmp_path / name)


@pytest.mark.parametrize("name", ["a.txt", "a.txt.GZ"])
def test_the_size_limit_counts_unpacked_bytes(tmp_path, monkeypatch, name):
    write_file(tmp_path / name, "x" * 1000)
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    assert read_text(tmp_path / name) == "x" * 1000
    monkeypatch.setattr(limits, "FILE_BYTES", 999)
    with pytest.raises(LimitError):
        read_text(tmp_path / name)


def test_extension():
    assert [extension(name) for name in ["a.b/X.BIF.Gz", "x.net", "x.gz"]] == [".bif", ".net", ""]


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    write_file(tmp_path / "out", "old")
    monkeypatch.setattr("os.replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_file(tmp_path / "out", "new")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out", "old")]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")
def test_writing_keeps_permissions_and_links(tmp_path):
    (tmp_path / "usual").touch()
    write_file(tmp_path / "out", "a")
    assert (tmp_path / "out").stat().st_mode == (tmp_path / "usual").stat().st_mode
    (tmp_path / "out").chmod(0o640)
    (tmp_path / "link").symlink_to("out")
    write_file(tmp_path / "link", "b")
    assert (tmp_path / "out").read_text() == "b"
    assert stat.S_IMODE((tmp_path / "out").stat().st_mode) == 0o640


def test_places_that_cannot_be_written(tmp_path):
    write_file(tmp_path / "in", "input")
    for target, cause in [("no/out", "no folder"), ("", "it is a folder"), ("in", "is an input")]:
        with pytest.raises(InputError, match=cause):
            write_file(tmp_path / target, "output", inputs=[tmp_path / "in"])
    assert (tmp_path / "in").read_text() == "input"
