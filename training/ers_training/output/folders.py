"""One writer at a time for an output folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ers_env import InputError
from ers_env.files import DRAFTS, make_folder


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Hold `folder`, made if need be. The hold ends with the process, however that ends."""
    make_folder(folder)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"another command is writing to {folder}: wait for it, or choose another --out"
        ) from None
    try:
        for draft in folder.glob(DRAFTS):  # left by a writer that was killed
            draft.unlink()
        yield
    finally:
        lock.release()


def contents(folder: Path) -> list[Path]:
    """What `folder` holds, hidden files apart."""
    return [path for path in folder.iterdir() if not path.name.startswith(".")]
