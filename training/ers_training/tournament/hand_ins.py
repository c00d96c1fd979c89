"""Sorts the files of an export by student, and picks the file that each student plays."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ers_env.parsing import shown
from ers_env.render.captions import printable
from ers_training.tournament import sites
from ers_training.tournament.export import class_folder, is_shared, walk

_DEFINES_POLICY = re.compile(rb"(?m)^(\xef\xbb\xbf)?((def |class )?policy\b|from .*\bpolicy\s*$)")
_INSTEAD = {
    ".ipynb": "it is a notebook: copy `policy` and its imports into a .py file, and hand that in",
    ".zip": "it is a zip: hand in the .py or .safetensors file itself",
    ".txt": "its name ends in .txt: if it is Python, rename it so that it ends in .py",
}
_NO_POLICY = "it is no policy: hand in a .py or .safetensors file"
_OTHER_CODE, _NETWORK, _POLICY_CODE = 1, 2, 3  # kinds of file that can play; the highest is chosen


class HandIn(NamedTuple):
    """All that one student handed in."""

    name: str  # no other student has it
    entry: str  # the file or folder at the top of the export that holds the policy
    roles: Mapping[str, str]  # what becomes of each of the student's files, by its exported path
    failure: str = ""  # why no file can play
    file: str = ""  # the exported path of the file that plays
    policy: str = ""  # that file's key in `own`
    own: Mapping[str, Path] = {}  # the files that the entry gets, by the student's own names
    shared: Mapping[str, Path] = {}  # the teacher's files that it also gets
    note: str = ""  # names the other files that could have been the policy


class Export(NamedTuple):
    folder: Path
    hand_ins: list[HandIn]
    others: dict[str, str]  # what becomes of each file that is no student's


class _File(NamedTuple):
    origin: sites.Origin
    exported: str  # its path within the export
    path: Path


def read_export(top: Path, is_ours: Callable[[Path], bool]) -> Export:
    """Account for every file under `top`. `is_ours` recognises the tournament's own output."""
    folder, others, shared = class_folder(top, is_ours), {}, {}
    students: dict[tuple[str, str], list[_File]] = defaultdict(list)
    for path, reason in walk(top, folder):
        inside = path.is_relative_to(folder)
        exported = path.relative_to(folder if inside else top).as_posix() + "/" * path.is_dir()
        if reason:
            others[exported] = f"is passed over: {reason}"
        elif "/" not in exported and is_ours(path):
            others[exported] = "is the output of a tournament"
        elif not inside or is_shared(exported):
            if path.is_file():
                others[exported], shared[exported] = "is shared with all entries", path
        elif exported in sites.SITES_OWN_FILES:
            others[exported] = "is the site's own"
        elif path != folder:
            origin = sites.site_origin(exported) or sites.plain_origin(exported)
            students[origin.name, origin.id].append(_File(origin, exported, path))
    names = _distinct_names(list(students), folder / sites.GRADESCOPE_NAMES)
    hand_ins = [_hand_in(*each, shared) for each in zip(names, students.values(), strict=True)]
    return Export(folder, sorted(hand_ins, key=lambda each: each.name), others)


def is_code(file: str) -> bool:
    return file.lower().endswith(".py")


def _distinct_names(students: Sequence[tuple[str, str]], names_file: Path) -> list[str]:
    """Name each student. Namesakes get their ids too, and if those are equal, a number."""
    listed = sites.gradescope_names(names_file) if names_file.is_file() else {}
    names = [printable(name or listed.get(id) or id) for name, id in students]
    holders, taken = Counter(map(str.casefold, names)), Counter[str]()
    for place, (name, (_, id)) in enumerate(zip(names, students, strict=True)):
        if id and holders[name.casefold()] > 1:
            name += f" {printable(id)}"
        taken[name] += 1
        names[place] = name if taken[name] == 1 else f"{name} / {taken[name]}"
    return names


def _hand_in(name: str, found: Sequence[_File], shared: Mapping[str, Path]) -> HandIn:
    files = [each for each in found if each.path.is_file()]
    own = _own_files([each for each in files if each.origin.file])
    kept = set(own.values())
    roles = {each.exported: _role(each, each in kept) for each in files}
    chosen, rivals, failure = _choose([each for each in files if each.origin.file])
    if not chosen:
        return HandIn(name, found[0].exported.partition("/")[0], roles, failure)
    roles |= {each.exported: "could also be the policy, but does not play" for each in rivals}
    roles[chosen.exported] = "is the policy"
    policy = chosen.origin.file
    paths = {key: each.path for key, each in own.items() if is_code(policy)} | {policy: chosen.path}
    listed = ", ".join(each.exported for each in rivals[:3]) + ", …" * (len(rivals) > 3)
    note = printable(f"{chosen.exported} plays, and not {listed}") if rivals else ""
    entry, shared = chosen.exported.partition("/")[0], shared if is_code(policy) else {}
    return HandIn(name, entry, roles, "", chosen.exported, policy, paths, shared, note)


def _own_files(files: Sequence[_File]) -> dict[str, _File]:
    """Give the files their own names back. One from a later attempt replaces its namesake.

    A copy such as `helper-1.py` also goes by its bare name, unless its attempt has such a file.
    """
    own: dict[str, _File] = {}
    for _, group in groupby(sorted(files), key=lambda each: each.origin.attempt):
        attempt = list(group)
        own |= {each.origin.bare_file: each for each in attempt}
        own |= {each.origin.file: each for each in attempt}
    return own


def _role(file: _File, is_kept: bool) -> str:
    if not file.origin.file:
        return "is the site's own"
    return "goes with it" if is_kept else "is replaced by a later file"


def _choose(files: Sequence[_File]) -> tuple[_File | None, list[_File], str]:
    """Return the file that plays, the others that could have, and the reason if none plays."""
    kinds = {each: kind for each in files if (kind := _kind(each))}
    if not kinds:
        suffixes = {each.path.suffix.lower() for each in files}
        return None, [], next((_INSTEAD[each] for each in _INSTEAD if each in suffixes), _NO_POLICY)

    def merit(file: _File) -> tuple[str, int, bool]:
        stem = PurePosixPath(file.origin.bare_file).stem
        return file.origin.attempt, kinds[file], stem.lower() == "policy"

    likely = [each for each in kinds if kinds[each] > _OTHER_CODE] or list(kinds)
    most = max(map(merit, likely))
    *earlier, last = best = sorted(each for each in likely if merit(each) == most)
    if any(e.origin.bare_file != last.origin.bare_file or e.origin == last.origin for e in earlier):
        listed = shown(tuple(each.origin.file for each in best)).strip("()")
        return None, [], f"it holds several policies ({listed}): hand in one, or call it policy.py"
    return last, [each for each in likely if each != last], ""


def _kind(file: _File) -> int:
    if is_code(file.origin.file):
        return _POLICY_CODE if _DEFINES_POLICY.search(file.path.read_bytes()) else _OTHER_CODE
    return _NETWORK if file.origin.file.lower().endswith(".safetensors") else 0
