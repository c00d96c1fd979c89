"""The files that the teacher gave: a folder, a zip, or one student's file."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PureWindowsPath

from ers_env import InputError
from ers_env.parsing import shown
from ers_training.output.targets import free_name
from ers_training.tournament.sites import site_origin

MAX_UNPACKED_BYTES, MAX_ZIPPED_FILES = 2**30, 10_000
# What systems and tools leave in a folder. A name such as ". Ada" is a student without a surname.
_LITTER = re.compile(r"\.[^ ].*|__MACOSX|__pycache__|thumbs\.db|desktop\.ini", re.I | re.DOTALL)


def unpack(source: Path, scratch: Path, encoding: str | None = None) -> Path:
    """Return a folder with the files of `source`, making it inside `scratch` if need be."""
    if source.is_dir():
        return source.resolve()
    (folder := scratch.resolve() / "export").mkdir()
    if source.suffix.lower() == ".zip":
        _unzip(source, folder, encoding or "utf-8")
    else:
        shutil.copyfile(source, folder / source.name)
    return folder


def class_folder(folder: Path, is_ours: Callable[[Path], bool]) -> Path:
    """Go down through any folders that only wrap the class, as when a folder was zipped."""
    visible = (path for path in folder.iterdir() if not _LITTER.fullmatch(path.name))
    inside = [path for path in visible if not (is_shared(path.name) or is_ours(path))]
    is_wrapper = len(inside) == 1 and inside[0].is_dir() and not site_origin(f"{inside[0].name}/")
    return class_folder(inside[0], is_ours) if is_wrapper and not inside[0].is_symlink() else folder


def walk(folder: Path, top: Path) -> Iterator[tuple[Path, str]]:
    """Yield all that `folder` holds, each with the reason to pass it over, if there is one.

    A link directly in `top` is the teacher's. A deeper one could lead a student to any file.
    """
    for path in sorted(folder.iterdir()):
        if _LITTER.fullmatch(path.name):
            yield path, "it is a hidden or system file"
        elif path.is_symlink() and folder != top:
            yield path, "it is a link"
        elif not (path.is_file() or path.is_dir()):
            yield path, "it is not a file"
        elif path.is_dir():
            yield path, ""
            yield from walk(path, top)
        else:
            yield path, ""


def is_shared(path: str) -> bool:
    """Whether the teacher gives it to all entries. `_48213_policy.py` is a student's, unnamed."""
    return bool(re.match(r"_(?!\d{5})", path)) and not site_origin(path)


def _unzip(source: Path, folder: Path, encoding: str) -> None:
    try:
        with zipfile.ZipFile(source, metadata_encoding=encoding) as archive:
            members = [each for each in archive.infolist() if each.filename[-1:] not in "/\\"]
            # Python reads no more of a member than the size that it declares.
            size = sum(member.file_size for member in members)
            if size > MAX_UNPACKED_BYTES or len(members) > MAX_ZIPPED_FILES:
                raise InputError(
                    f"{source} unpacks to {size / 2**20:,.0f} MiB in {len(members):,} files, and "
                    f"the limit is {MAX_UNPACKED_BYTES // 2**20:,} MiB in {MAX_ZIPPED_FILES:,}"
                )
            for member in members:
                member.filename = _free_place(member.filename, folder, source)
                archive.extract(member, folder)
    except UnicodeDecodeError:
        raise InputError(
            f"the names in {source} are not in {encoding}: give the --encoding of the computer "
            "that made it, such as cp850 (Western Europe), cp866 (Russian) or cp932 (Japanese)"
        ) from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"cannot unpack {source} ({error}): download it again, or unpack it and give the folder"
        ) from None


def _free_place(name: str, folder: Path, source: Path) -> str:
    """Choose where a member of a zip goes, so that it overwrites no member of the same name."""
    path = PureWindowsPath(name)  # this splits it at either kind of slash
    if path.anchor or ".." in path.parts or not path.name:
        raise InputError(f"{source} is refused: {shown(name)} would lie outside its folder")
    return free_name(folder.joinpath(*path.parts)).relative_to(folder).as_posix()
