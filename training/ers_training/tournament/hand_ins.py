"""What a course site exports: a folder or a zip, with a file or a folder for each student."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ers_agents.loading import digest_of
from ers_env import InputError
from ers_env.parsing import shown
from ers_env.render.captions import printable
from ers_training.output.targets import free_name
from ers_training.output.terminal import say
from ers_training.tournament.names import short_names

MAX_UNPACKED_BYTES, MAX_ZIPPED_FILES = 2**30, 10_000
_DEFINES_POLICY = re.compile(rb"(?m)^(\xef\xbb\xbf)?((def |class )?policy\b|from .*\bpolicy\s*$)")
_HIDDEN = re.compile(r"(^|/)(\.[^/]|__pycache__)")
_INSTEAD = {
    ".ipynb": "it is a notebook: copy `policy` and its imports into a .py file, and hand that in",
    ".zip": "it is a zip: hand in the .py or .safetensors file itself",
    ".txt": "its name ends in .txt: if it is Python, rename it so that it ends in .py",
}
_NO_POLICY = "it is no policy: hand in a .py or .safetensors file"


class HandIn(NamedTuple):
    entry: str  # the name of its file or folder
    name: str  # the part of that which tells whose it is
    path: Path  # the file to play
    failure: str = ""  # why there is none


@contextmanager
def unpacked(source: Path) -> Iterator[Path]:
    """The folder of hand-ins. A zip's lasts as long as the block."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        if source.is_dir():
            folder = source
        elif source.suffix.lower() == ".zip":
            folder = _unzip(source, Path(scratch))
        else:
            folder = Path(shutil.copy(source, scratch)).parent
        while len(inside := _visible(folder)) == 1 and inside[0].is_dir():  # a zipped folder
            folder = inside[0]
        yield folder.resolve()


def find_hand_ins(folder: Path, is_ours: Callable[[Path], bool]) -> list[HandIn]:
    """Everything there but the tournament's own output, and what only goes with a hand-in."""
    paths = [path for path in _visible(folder) if not (path.is_file() and is_ours(path))]
    stems = {path: _stem(path) for path in paths}
    for path in paths:
        if owner := next((other for other in stems if _goes_with(path, other)), None):
            say(printable(f"{path.name} is passed over, as it goes with {owner.name}"))
            del stems[path]
    names = short_names({path.name: stem for path, stem in stems.items()})
    return [HandIn(path.name, names[path.name], *_file_to_play(path)) for path in stems]


def is_code(path: Path) -> bool:
    return path.suffix.lower() == ".py"


def digest(path: Path) -> str:
    """Of a file, or of all that a folder holds."""
    files = filter(Path.is_file, [path, *sorted(path.rglob("*"))])
    named = {file.relative_to(path).as_posix(): file for file in files}
    return digest_of("", {name: file for name, file in named.items() if not _HIDDEN.search(name)})


def _goes_with(path: Path, other: Path) -> bool:
    """Whether it is a student's second file, or the receipt that some sites add."""
    is_receipt = path.suffix == ".txt" and other.name.startswith(f"{path.stem}_")
    is_extra = path != other and not (path.is_dir() or _is_playable(path))
    return is_extra and (is_receipt or _stem(path) == _stem(other))


def _visible(folder: Path) -> list[Path]:
    """`_48213_policy.py` is a hand-in from which a site has dropped the student's name."""
    return sorted(path for path in folder.iterdir() if not re.match(r"\.|_(?!\d{5})", path.name))


def _stem(path: Path) -> str:
    return path.name if path.is_dir() else path.stem.removesuffix(".py")


def _is_playable(path: Path) -> bool:
    return is_code(path) or path.suffix.lower() == ".safetensors"


def _file_to_play(path: Path) -> tuple[Path, str]:
    """Of a student's files, the likeliest: others may be its helpers, or a run's snapshots."""
    files = _files_in(path) if path.is_dir() else [path]
    if not (playable := list(filter(_is_playable, files))):
        suffixes = {file.suffix.lower() for file in files}
        return path, next((_INSTEAD[each] for each in _INSTEAD if each in suffixes), _NO_POLICY)
    networks = [each for each in playable if not is_code(each)]
    found = list(filter(_defines_policy, playable)) or networks or playable
    found = [each for each in found if each.stem.lower() == "policy"] or found
    if len(found) > 1:
        listed = shown(tuple(each.name for each in found)).strip("()")
        return path, f"it holds several policies ({listed}): hand in one, or call it policy.py"
    return found[0], ""


def _files_in(folder: Path) -> list[Path]:
    inside = (path for path in _visible(folder) if not (path.is_dir() and path.is_symlink()))
    return [file for path in inside for file in (_files_in(path) if path.is_dir() else [path])]


def _defines_policy(path: Path) -> bool:
    return is_code(path) and path.is_file() and bool(_DEFINES_POLICY.search(path.read_bytes()))


def _unzip(source: Path, folder: Path) -> Path:
    try:
        with zipfile.ZipFile(source) as archive:
            members = [each for each in archive.infolist() if each.filename[-1:] not in "/\\"]
            # Python reads no more of a member than the size that it declares.
            size = sum(member.file_size for member in members)
            if size > MAX_UNPACKED_BYTES or len(members) > MAX_ZIPPED_FILES:
                raise InputError(
                    f"{source} unpacks to {size / 2**20:,.0f} MiB in {len(members):,} files, and "
                    f"the limit is {MAX_UNPACKED_BYTES // 2**20:,} MiB in {MAX_ZIPPED_FILES:,}"
                )
            for member in members:
                member.filename = _free_place(member, folder, source)
                archive.extract(member, folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"cannot unpack {source} ({error}): download it again, or unpack it and give the folder"
        ) from None
    return folder


def _free_place(member: zipfile.ZipInfo, folder: Path, source: Path) -> str:
    name = member.filename
    with suppress(UnicodeError):  # many programs write UTF-8 and do not say so
        name = name.encode("cp437").decode()
    path = PureWindowsPath(name)  # which parts it at either kind of slash
    if path.anchor or ".." in path.parts or not path.name:
        raise InputError(f"{source} is refused: {shown(name)} would lie outside its folder")
    return free_name(folder.joinpath(*path.parts)).relative_to(folder).as_posix()  # for namesakes
