"""Reading a user's file within the size limit, and writing one whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, LimitError, Place, did_you_mean

if TYPE_CHECKING:
    from pathlib import Path


def is_packed(path: str | Path) -> bool:
    return str(path).lower().endswith(".gz")


def extension(path: str | Path) -> str:
    """The extension that names a file's format, in lower case: `.bif` for `Alarm.BIF.gz`."""
    return os.path.splitext(str(path).lower().removesuffix(".gz"))[1]


def stem(path: str | Path) -> str:
    """A file's name without its folder and extension: `Alarm` for `nets/Alarm.BIF.gz`."""
    name = os.path.basename(os.path.normpath(path))
    return os.path.splitext(name[: -len(".gz")] if is_packed(name) else name)[0]


def place_at(file: str | Path, text: str, offset: int, length: int = 1) -> Place:
    """The place of the character at `offset` in the text of `file`."""
    line_start = text.rfind("\n", 0, offset) + 1
    return Place(str(file), text.count("\n", 0, offset) + 1, offset - line_start + 1, length)


def read_bytes(path: str | Path) -> bytes:
    """The content of a file, unpacked if its name ends in `.gz`."""
    try:
        content = _unpack(path) if is_packed(path) else _read(path)
    except FileNotFoundError:
        raise InputError(f"there is no file `{path}`", hint=_similar_file(path)) from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read `{path}`: {_cause(error, path)}") from None
    if len(content) > limits.FILE_BYTES:
        raise LimitError(f"`{path}` holds more than {limits.FILE_BYTES:,} bytes, which is the limit")
    return content


def read_text(path: str | Path) -> str:
    """The text of a UTF-8 file, with no byte-order mark and with `\\n` for every line ending."""
    try:
        return _with_plain_line_endings(read_bytes(path).decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        before = _with_plain_line_endings(error.object[: error.start].decode())
        place = place_at(path, before, len(before))
        raise InputError("this is not UTF-8 text", place, hint="save the file as UTF-8") from None


def read_spreadsheet_text(path: str | Path) -> str:
    """The text of a file in an encoding that Excel saves. Latin-1 covers the gaps in Windows-1252."""
    from bs4 import UnicodeDammit

    content = read_bytes(path) or b"\n"  # the library logs a false alarm for an empty file
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"])
    return _with_plain_line_endings(decoded.unicode_markup or "")


def write_file(path: str | Path, content: str | bytes, inputs: Iterable[str | Path] = ()) -> None:
    """Write `content` whole or not at all, and never over one of `inputs`. A `.gz` name packs it."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if is_packed(path):
        import gzip

        data = gzip.compress(data, compresslevel=6, mtime=0)
    if os.path.exists(path) and any(
        os.path.exists(source) and os.path.samefile(path, source) for source in inputs
    ):
        raise InputError(f"`{path}` is an input, and is not written over", hint="choose another name")
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            with open(path, "wb") as stream:  # a device or a pipe cannot be replaced
                stream.write(data)
        else:
            _replace(os.path.realpath(path), data)
    except BrokenPipeError:
        raise
    except FileNotFoundError:
        raise InputError(f"cannot write `{path}`: there is no folder `{_folder(path)}`") from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot write `{path}`: {_cause(error, path)}") from None


def _read(path: str | Path) -> bytes:
    with open(path, "rb") as stream:
        return stream.read(limits.FILE_BYTES + 1)


def _unpack(path: str | Path) -> bytes:
    import gzip
    import zlib

    try:
        with gzip.open(path) as stream:
            return stream.read(limits.FILE_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise OSError("it is not a gzip file, or it is damaged") from None


def _replace(target: str, data: bytes) -> None:
    if os.path.exists(target) and not os.access(target, os.W_OK):
        raise OSError("it is read-only")
    draft = os.path.join(_folder(target), f".{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as stream:
            stream.write(data)
        if os.path.exists(target):
            os.chmod(draft, os.stat(target).st_mode)
        os.replace(draft, target)
    finally:
        with suppress(OSError):
            os.unlink(draft)


def _with_plain_line_endings(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _cause(error: Exception, path: str | Path) -> str:
    if os.path.isdir(path):
        return "it is a folder"
    return str(getattr(error, "strerror", None) or error).lower()


def _folder(path: str | Path) -> str:
    return os.path.dirname(path) or os.curdir


def _similar_file(path: str | Path) -> str | None:
    try:
        return did_you_mean(os.path.basename(path), sorted(os.listdir(_folder(path))))
    except OSError:
        return None
