"""Files written whole or not at all, and text read as people save it."""

import os
import secrets
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import chardet

from ers_env.parsing import InputError, shown

MAX_FILE_BYTES = 256 * 2**20
RENAME_PAUSES = 0.01, 0.1, 0.4, 1, 2  # in seconds
DRAFTS = ".draft-" + "[0-9a-f]" * 8 + "*"  # matches the names that `whole_file` writes under


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a hidden path to write to, and rename it to `path` if the block succeeds."""
    if path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "a device or a pipe"
        raise InputError(f"{path} is {kind}; give the name of a file")
    target = Path(os.path.realpath(path)) if path.is_symlink() else path
    draft = target.with_name(f".draft-{secrets.token_hex(4)}{path.suffix}")
    make_folder(target.parent)
    try:
        draft.touch()
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        move(draft, target)
    except OSError as error:
        if error.errno and error.filename in (None, draft, str(draft)):
            error.filename = str(path)
            del error.filename2
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def move(source: Path, target: Path) -> None:
    """Rename a file or a folder. Retry, as Windows refuses while a virus scanner has it open."""
    for pause in RENAME_PAUSES:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


def make_folder(folder: Path) -> None:
    for each in (folder, *folder.parents):
        if each.is_file():
            raise InputError(f"{each} is a file; give the name of a folder")
    folder.mkdir(parents=True, exist_ok=True)


def write_whole(path: Path, content: str | bytes) -> None:
    """Write bytes, or text as UTF-8. Undecodable bytes from file names become escapes."""
    with whole_file(path) as draft:
        if isinstance(content, str):
            content = content.encode(errors="backslashreplace")
        draft.write_bytes(content)


def read_bytes(path: Path, what: str, limit: int = MAX_FILE_BYTES) -> bytes:
    """Read a file of at most `limit` bytes. `what` names the kind of file in messages."""
    chunks = []
    try:
        with path.open("rb") as file:
            size, received = os.fstat(file.fileno()).st_size, 0  # a pipe gives no size
            while max(size, received) <= limit and (chunk := file.read(2**24)):
                chunks.append(chunk)
                received += len(chunk)
    except UnicodeEncodeError as error:
        raise unencodable(error) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"cannot read the {what} {path}: {reason}") from None
    if max(size, received) > limit:
        raise InputError(f"the {what} {path} is over the limit of {limit / 2**20:,g} MiB")
    return b"".join(chunks)


def unencodable(error: UnicodeEncodeError) -> InputError:
    """Make the error for a name that cannot be written in UTF-8, or in the system's encoding."""
    advice = "" if error.encoding == "utf-8" else ", or set PYTHONUTF8=1"
    return InputError(
        f"{shown(error.object)} cannot be written in {error.encoding}: use another name{advice}"
    )


def decode(data: bytes, source: object, advice: str, encoding: str | None = None) -> str:
    """Turn the bytes of a user's settings or table into text. Without an `encoding`, guess it, and
    warn unless it is Unicode. Messages name the `source`, and end with the `advice`."""
    taken = encoding or chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=MAX_FILE_BYTES,
        prefer_superset=True,
        no_match_encoding=None,
    ).get("encoding")
    if not taken:
        raise InputError(f"{source} is not text: {advice}")
    try:
        text = data.decode(taken).removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(f"{source} is not text in {taken}: {advice}") from None
    if not (encoding or text.isascii() or taken.lower().startswith("utf")):
        note = f"{source} is not Unicode, and was read as {taken}. If words look wrong, {advice}"
        warnings.warn(note, stacklevel=1)
    return text.replace("\r\n", "\n").replace("\r", "\n")
