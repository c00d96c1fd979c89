"""Files written whole or not at all, and text read as people save it."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import chardet

from ers_env.parsing import InputError, shown

MAX_FILE_BYTES = 256 * 2**20
ENCODINGS = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"
RENAME_PAUSES = 0.01, 0.1, 0.4, 1, 2  # in seconds
DRAFTS = ".draft-" + "[0-9a-f]" * 8 + "*"  # matches the names that `whole_file` writes under


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A hidden path to write to, which becomes `path` if the block succeeds."""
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
    """Rename a file or a folder, patiently: Windows refuses while a virus scanner has it open."""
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
    """Text is written as UTF-8. Bytes of a file's name that are no text become escapes."""
    with whole_file(path) as draft:
        if isinstance(content, str):
            content = content.encode(errors="backslashreplace")
        draft.write_bytes(content)


def read_bytes(path: Path, what: str, limit: int = MAX_FILE_BYTES) -> bytes:
    """`what` names the kind of file in messages. `limit` is the most bytes that it may have."""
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
    """The refusal of a name that the system's encoding, or UTF-8, has no bytes for."""
    advice = "" if error.encoding == "utf-8" else ", or set PYTHONUTF8=1"
    return InputError(
        f"{shown(error.object)} cannot be written in {error.encoding}: use another name{advice}"
    )


def read_text(path: Path, what: str) -> str:
    """Text with or without a byte-order mark, and with any line ends."""
    data = read_bytes(path, what)
    found = chardet.detect(
        data, max_bytes=MAX_FILE_BYTES, include_encodings=ENCODINGS, no_match_encoding=None
    )
    with suppress(UnicodeDecodeError):
        # Shift-JIS is no candidate beside the others: it would win on some French headings.
        text = data.decode(found["encoding"] or "cp932")
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InputError(f"the {what} {path} is not text in UTF-8, UTF-16, Windows-1252 or Shift-JIS")
