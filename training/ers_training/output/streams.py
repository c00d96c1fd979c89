"""Standard output and error that may break, or be closed, without ending the work."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any

READER_LEFT = errno.EPIPE, errno.EINVAL  # the second is how Windows says it


class ForgivingStream:
    """Wraps a text stream. If a write fails, it drops the text and keeps the `error`."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self.error: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._forgiving():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._forgiving():
            self._stream.flush()

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.error = self.error or error
            # Python's flush at exit, C libraries and new processes would meet the same failure.
            with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())


@contextmanager
def forgiving_streams() -> Iterator[None]:
    """Make printing unable to fail inside the block.

    If output was lost, as on a full disk, the error is raised once the block has finished. A reader
    that has merely left, such as `head`, is no error.
    """
    _fill_closed_descriptors()
    with ExitStack() as stack:
        out: Any = ForgivingStream(_usable(sys.stdout, stack))
        err: Any = ForgivingStream(_usable(sys.stderr, stack))
        stack.callback(err.flush)
        stack.callback(out.flush)
        with redirect_stdout(out), redirect_stderr(err):
            yield
    if out.error and out.error.errno not in READER_LEFT:
        raise OSError(out.error.errno, out.error.strerror, "standard output")


def _usable(stream: Any, stack: ExitStack) -> Any:
    if stream is None or stream.closed:
        stream = stack.enter_context(open(os.devnull, "w"))  # noqa: PTH123, SIM115
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
    return stream


def _fill_closed_descriptors() -> None:
    """Fill closed descriptors 0 to 2, so that no file takes one and gets C libraries' output."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
