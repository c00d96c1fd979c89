"""Files written whole or not at all, and text read as people save it."""

import codecs
import json
import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ers_env.parsing import InputError, shown

MAX_FILE_BYTES = 256 * 2**20


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A hidden path to write to, which becomes `path` if the block succeeds."""
    if path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "a device or a pipe"
        raise InputError(f"{path} is {kind}; give the name of a file")
    if path.is_symlink():
        path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{secrets.token_hex(4)}{path.suffix}")
    try:
        draft.touch()
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: str | bytes) -> None:
    with whole_file(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def read_bytes(path: Path, what: str) -> bytes:
    """`what` names the kind of file in messages."""
    try:
        with path.open("rb") as file:
            data = b""
            while len(data) <= MAX_FILE_BYTES and (chunk := file.read(2**24)):
                data += chunk
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"cannot read the {what} {path}: {reason}") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"the {what} {path} is over the limit of {MAX_FILE_BYTES >> 20} MiB")
    return data


def read_text(path: Path, what: str) -> str:
    """UTF-8, UTF-16 or Windows-1252, with or without a BOM, and with any line ends."""
    data = read_bytes(path, what)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif b"\0" in data[:2]:
        encodings = ["utf-16-be" if data[0] == 0 else "utf-16-le"]
    else:
        encodings = ["utf-8-sig", "cp1252"]
    for encoding in encodings:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InputError(f"the {what} {path} is not text in UTF-8, UTF-16 or Windows-1252")


def stamp(kind: str, version: int) -> dict[str, Any]:
    """The keys by which a stored format is known."""
    return {"format": f"ers-{kind}", "version": version}


def parse_stamped(text: str, path: Path, kind: str, newest: int) -> dict[str, Any]:
    """The JSON object of a stored format, or word that it is cut, foreign or too new."""
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        if text.lstrip().startswith("{"):
            raise InputError(f"{path} is cut short or damaged: it is not whole JSON") from None
        content = None
    if not isinstance(content, Mapping) or content.get("format") != f"ers-{kind}":
        raise InputError(f"{path} is not an ers {kind} file")
    version = content.get("version")
    if type(version) is not int or version < 1:
        raise InputError(f"{path} is damaged: its format version is {shown(version)}")
    if version > newest:
        raise InputError(
            f"{path} is from a newer version of ers-env ({kind} format {version}; this one reads "
            f"up to {newest}): upgrade ers-env"
        )
    return dict(content)
