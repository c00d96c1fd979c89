"""Runs a user's Python file, with modules of its own for the files beside it.

Python keeps one module for each name, so two agents with a `helper.py` each would share the
first. Here a script's modules are in `sys.modules` only while its own code loads or plays.
"""

import ast
import hashlib
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from ers_env.files import read_bytes

_LIBRARIES = [each for each in sys.path if each.endswith(("site-packages", "dist-packages"))]
_NEVER_HIDDEN = {*sys.stdlib_module_names, "__main__", "ers_env", "ers_agents", "ers_training"}
_INSTALLED = [*map(Path, _LIBRARIES), Path(os.__file__).parent, Path(__file__).parent]

_running: list["Script"] = []  # there are several when one script loads another
_one_thread = threading.RLock()


class Script:
    """Runs the file at `path` afresh, as `module`. Files beside it hide no installed package."""

    def __init__(self, path: Path) -> None:
        self.path, self.folder = path.resolve(), path.resolve().parent
        code = compile(read_bytes(path, "Python file"), self.path, "exec")
        self._read: set[Path] = set()
        self._search_in([str(self.folder)])
        PathFinder.invalidate_caches()
        _note_data_files()
        in_the_way = self._namesakes()
        self._run(code)
        if self._namesakes() != in_the_way:
            # The script added a folder to `sys.path`, and one of its imports may have found the
            # program's module of that name. Run it again with those modules hidden.
            self._run(code)

    def _run(self, code: CodeType) -> None:
        # The module gets a unique name, so that a file called random.py hides nothing.
        name = "ers_user_" + hashlib.sha256(bytes(self.path)).hexdigest()[:12]
        self.module = sys.modules[name] = ModuleType(name)
        self.module.__file__ = str(self.path)
        self._modules: dict[str, Any] = {}
        with self.running():
            _note(self.path)
            exec(code, vars(self.module))

    @contextmanager
    def running(self) -> Iterator[None]:
        """In this block, imports and pickles find the script's own modules."""
        with _one_thread:
            if self in _running:
                yield
                return
            hidden = {name: sys.modules.pop(name) for name in self._namesakes()}
            sys.modules.update(self._modules)
            self._usual_path, self._noted_path = sys.path[:], sys.path + self._folders
            sys.path += self._folders
            sys.meta_path.insert(0, self)
            _running.append(self)
            try:
                yield
            finally:
                _running.pop()
                sys.meta_path.remove(self)
                self._note_added_folders()
                sys.path[:] = self._usual_path
                self._modules = {n: sys.modules.pop(n) for n in self._modules if n in sys.modules}
                sys.modules.update(hidden)

    def find_spec(self, name: str, path: Sequence[str] | None, _: Any = None) -> ModuleSpec | None:
        """Python calls this for each new import while the script runs."""
        self._note_added_folders()
        is_own = self._is_own(name.partition(".")[0])
        spec = PathFinder.find_spec(name, path or self._folders) if is_own else None
        if spec:
            self._modules.setdefault(name)
            if isinstance(spec.loader, SourceFileLoader):
                spec.loader = _Loader(name, spec.loader.path)
            elif spec.submodule_search_locations is not None:  # fix a namespace package's path
                spec.submodule_search_locations = list(spec.submodule_search_locations)
        return spec

    def files(self) -> dict[str, Path]:
        """List the script, the files that it has read from its folder, and the modules there that
        it can import later. The keys are their paths from that folder."""
        found = sorted(self._read)
        for path in found:
            if path.suffix.lower() == ".py":
                found += set(self._imported_by(path)) - set(found)
        return {path.relative_to(self.folder).as_posix(): path for path in sorted(found)}

    def _search_in(self, folders: list[str]) -> None:
        self._folders = folders
        entries = (entry.name for each in folders for entry in Path(each).glob("*"))
        self._names = {entry.partition(".")[0] for entry in entries} - _NEVER_HIDDEN
        self._is_own = cache(self._lies_beside)

    def _note_added_folders(self) -> None:
        """Make the folders that the script adds to `sys.path` its own, but not libraries'."""
        if sys.path != self._noted_path:
            self._noted_path, folders = sys.path[:], []
            for each in (e for e in sys.path if e in self._folders or e not in self._usual_path):
                if any(map(Path(each).is_relative_to, _INSTALLED)) and each != str(self.folder):
                    self._usual_path.append(each)
                else:
                    folders.append(os.path.realpath(each))
            self._search_in(list(dict.fromkeys([*folders, str(self.folder)])))

    def _lies_beside(self, package: str) -> bool:
        spec = PathFinder.find_spec(package, self._folders) if package in self._names else None
        # A bare folder may hold only data, so it also gives way to the program's own modules.
        other = spec and PathFinder.find_spec(package, _LIBRARIES if spec.origin else sys.path)
        return bool(spec) and not (other and other.origin)

    def _namesakes(self) -> set[str]:
        """Name the imported modules that would be found in place of the script's own."""
        names = set(filter(self._is_own, self._names & sys.modules.keys()))
        if any(hasattr(sys.modules[name], "__path__") for name in names):
            return {name for name in list(sys.modules) if name.partition(".")[0] in names}
        return names

    def _imported_by(self, path: Path) -> Iterator[Path]:
        with suppress(SyntaxError, ValueError):  # the script may never import this module
            for node in ast.walk(ast.parse(read_bytes(path, "Python file"))):
                for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
                    package, level = getattr(node, "module", None), getattr(node, "level", 0)
                    parts = [*filter(None, f"{package or ''}.{alias.name}".split("."))]
                    if level or self._is_own(parts[0]):
                        for folder in [path.parents[level - 1]] if level else self._folders:
                            yield from self._modules_along(Path(folder), parts)

    def _modules_along(self, place: Path, parts: list[str]) -> Iterator[Path]:
        for part in parts:
            place /= part
            for file in place.with_name(f"{part}.py"), place / "__init__.py":
                if file.is_file() and file.is_relative_to(self.folder):
                    yield file


class _Loader(SourceFileLoader):
    def get_code(self, name: str) -> CodeType:
        """Compile the source each time, as cached bytecode can miss a recent edit."""
        _note(Path(self.path))
        return compile(read_bytes(Path(self.path), "Python file"), self.path, "exec")


def _note(path: Path) -> None:
    for script in _running:
        if path.is_relative_to(script.folder):
            script._read.add(path)


@cache
def _note_data_files() -> None:
    """From now on, note the data that a script reads, such as weights, so that it can be copied."""

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if not _running or event != "open" or isinstance(arguments[0], int):
            return
        path = Path(os.path.abspath(os.fsdecode(arguments[0])))  # noqa: PTH100 (links stay links)
        below = path.parts[len(_running[-1].folder.parts) :]
        is_data = path.suffix != ".py" and not any(part.startswith((".", "__")) for part in below)
        is_read = not arguments[2] & (os.O_WRONLY | os.O_RDWR) and os.path.isfile(path)  # noqa: PTH113
        if is_data and is_read and not any(map(path.is_relative_to, _INSTALLED)):
            _note(path)

    sys.addaudithook(audit)
