"""A file is written whole or not at all, and read only within a limit."""

import errno
import os
import threading
import tracemalloc
from pathlib import Path

import pytest

from ers_env import InputError
from ers_env.files import MAX_FILE_BYTES, read_bytes, write_whole


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_whole(tmp_path / "kept", "old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="kept"):
        write_whole(tmp_path / "kept", "new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"kept": "old"}


def test_a_rename_that_is_refused_twice_loses_nothing(tmp_path, monkeypatch):
    replace, refusals = Path.replace, [PermissionError(errno.EACCES, "Access is denied")] * 2

    def scanned(draft, target):
        if refusals:
            raise refusals.pop()
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", scanned)
    write_whole(tmp_path / "checkpoint", "new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"checkpoint": "new"}


@pytest.mark.parametrize("step", ["touch", "replace"])
def test_an_error_names_the_users_file_and_not_its_draft(tmp_path, monkeypatch, step):
    def refuse(draft, *target):
        raise PermissionError(
            errno.EACCES, "Permission denied", str(draft), None, *map(str, target)
        )

    monkeypatch.setattr("ers_env.files.RENAME_PAUSES", [0])
    monkeypatch.setattr(Path, step, refuse)
    monkeypatch.setattr(Path, "unlink", refuse)  # as on a disk that is read-only
    with pytest.raises(PermissionError) as caught:
        write_whole(tmp_path / "mine.csv", "")
    assert str(caught.value).endswith(f"Permission denied: {str(tmp_path / 'mine.csv')!r}")


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    tracemalloc.start()
    with pytest.raises(InputError, match="over the limit of 256 MiB"):
        read_bytes(tmp_path / "large", "replay")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2**20


@pytest.mark.skipif(os.name != "posix", reason="named pipes")
def test_a_limit_can_be_given_and_holds_for_a_pipe(tmp_path):
    (tmp_path / "file").write_bytes(b"12345")
    assert read_bytes(tmp_path / "file", "replay", limit=5) == b"12345"
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[b"12345"]).start()
    for name in "pipe", "file":
        with pytest.raises(InputError, match="over the limit"):
            read_bytes(tmp_path / name, "replay", limit=4)
