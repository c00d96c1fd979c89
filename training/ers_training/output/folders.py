"""One writer at a time for an output folder."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ers_env import InputError
from ers_env.files import DRAFTS, make_folder

NO_LOCKS = errno.ENOLCK, errno.EOPNOTSUPP  # on a file system without locks, work goes on


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Lock `folder` against other writers, and make it if need be."""
    make_folder(folder)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        # Without `flock`, the file itself is the lock, and outlives a job that was killed.
        raise InputError(
            f"another command is writing to {folder}: wait for it, or choose another --out. "
            f"If none is running, delete {lock.lock_file}"
        ) from None
    except OSError as error:
        if error.errno not in NO_LOCKS:
            raise
    try:
        for draft in folder.glob(DRAFTS):  # left by a writer that was killed
            draft.unlink()
        yield
    finally:
        lock.release()


def contents(folder: Path) -> list[Path]:
    """List what `folder` holds, except hidden files."""
    return [path for path in folder.iterdir() if not path.name.startswith(".")]
