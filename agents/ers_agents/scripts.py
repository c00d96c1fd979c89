"""Runs a user's Python file, with modules of its own for the files beside it.

Python keeps one module for each name, so two agents with a `helper.py` each would share the
first. Here each script's `import` statements put its own modules in place while they run.
"""

import ast
import builtins
import hashlib
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from ers_env.files import read_bytes

_LIBRARIES = [each for each in sys.path if each.endswith(("site-packages", "dist-packages"))]
_NEVER_HIDDEN = {*sys.stdlib_module_names, "__main__", "ers_env", "ers_agents", "ers_training"}
_INSTALLED = [*map(Path, _LIBRARIES), Path(os.__file__).parent, Path(__file__).parent]

_running: list["Script"] = []  # one may load another
_folders: list[str] = []  # what we have put on `sys.path`, the latest first
_added: set[str] = set()  # what scripts have put on `sys.path`, which a second run may not repeat


class Script:
    """`module` is the file at `path`, run afresh. Its neighbours hide no installed package."""

    def __init__(self, path: Path) -> None:
        source = read_bytes(path, "Python file")
        self.path, self.folder = path.resolve(), path.resolve().parent
        self._modules: dict[str, ModuleType] = {}
        self._opened: set[Path] = set()
        self._own: dict[tuple[str, int], bool] = {}
        self._builtins = vars(builtins) | {"__import__": self._import}
        _put_on_path(str(self.folder))
        self._usual_path = set(sys.path)
        # A name of its own, so that a file called random.py hides no module.
        name = "ers_user_" + hashlib.sha256(bytes(self.path)).hexdigest()[:12]
        self.module = sys.modules[name] = ModuleType(name)
        self.module.__file__ = str(self.path)
        PathFinder.invalidate_caches()
        _note_opened_files()
        with self.running():
            self._run(source, self.module)

    @contextmanager
    def running(self) -> Iterator[None]:
        """In this block all imports find its neighbours, and the files that are read are noted."""
        hidden = {name: sys.modules.pop(name) for name in self._namesakes()}
        self._modules |= {name: each for name, each in hidden.items() if _script_of(each) is self}
        sys.modules.update(self._modules)
        finder: Any = self
        sys.meta_path.insert(0, finder)
        _running.append(self)
        try:
            yield
        finally:
            _running.pop()
            sys.meta_path.remove(finder)
            self._modules = {n: m for n, m in self._namesakes().items() if _script_of(m) is self}
            sys.modules.update({n: m for n, m in hidden.items() if _running or not _script_of(m)})

    def files(self) -> dict[str, Path]:
        """Itself, what it has read from its folder, and the modules there that any of those can
        import later. The keys are their paths from that folder."""
        found = sorted(self._opened)
        for path in found:
            if path.suffix.lower() == ".py":
                found += set(self._imported_by(path)) - set(found)
        return {path.relative_to(self.folder).as_posix(): path for path in sorted(found)}

    def find_spec(self, name: str, path: Sequence[str] | None, _: object) -> ModuleSpec | None:
        if not self._is_own(name.partition(".")[0]):
            return None
        if spec := PathFinder.find_spec(name, path or self._search_path()):
            spec.loader_state = self
            if isinstance(spec.loader, SourceFileLoader):  # its cached bytecode can be stale
                spec.loader = _Loader(name, spec.loader.path)
            elif spec.submodule_search_locations is not None:
                spec.submodule_search_locations = list(spec.submodule_search_locations)
        return spec

    def _run(self, source: bytes, module: ModuleType) -> None:
        _note(Path(str(module.__file__)))
        vars(module)["__builtins__"] = self._builtins
        exec(compile(source, str(module.__file__), "exec"), vars(module))

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        if not level and not self._is_own(name.partition(".")[0]):
            return builtins.__import__(name, globals, locals, fromlist, level)
        with self.running():
            return builtins.__import__(name, globals, locals, fromlist, level)

    def _search_path(self) -> list[str]:
        """Its folder, and those inside it that it has added to `sys.path`."""
        added = [os.path.realpath(each) for each in sys.path if each not in self._usual_path]
        _added.update(added)
        return [str(self.folder), *sorted(e for e in _added if Path(e).is_relative_to(self.folder))]

    def _namesakes(self) -> dict[str, ModuleType]:
        """The imported modules that have its neighbours' names, whoever's they are."""
        return {n: m for n, m in list(sys.modules.items()) if self._is_own(n.partition(".")[0])}

    def _is_own(self, package: str) -> bool:
        if (key := (package, len(sys.path))) not in self._own:
            may_be = package not in _NEVER_HIDDEN
            spec = may_be and PathFinder.find_spec(package, self._search_path())
            # A bare folder, which may hold only data, also gives way to the program's own modules.
            rival = spec and PathFinder.find_spec(package, _LIBRARIES if spec.origin else _usual())
            self._own[key] = bool(spec) and not (rival and rival.origin)
        return self._own[key]

    def _imported_by(self, path: Path) -> Iterator[Path]:
        with suppress(SyntaxError):  # in a module that it may never import
            for node in ast.walk(ast.parse(read_bytes(path, "Python file"))):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    package, level = getattr(node, "module", None), getattr(node, "level", 0)
                    for alias in node.names:
                        parts = [*filter(None, f"{package or ''}.{alias.name}".split("."))]
                        if level:
                            yield from self._modules_along(path.parents[level - 1], parts)
                        elif self._is_own(parts[0]):
                            for folder in self._search_path():
                                yield from self._modules_along(Path(folder), parts)

    def _modules_along(self, place: Path, parts: list[str]) -> Iterator[Path]:
        for part in parts:
            place /= part
            for file in place.with_name(f"{part}.py"), place / "__init__.py":
                if file.is_file() and file.is_relative_to(self.folder):
                    yield file


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        if script := _script_of(module):
            script._run(read_bytes(Path(self.path), "Python file"), module)


def _put_on_path(folder: str) -> None:
    """For pickle, which imports by name at any time. All the program's own folders come first."""
    if folder in _folders or folder not in sys.path:
        _folders[:] = dict.fromkeys([folder, *_folders])
        sys.path[:] = [each for each in sys.path if each not in _folders] + _folders


def _usual() -> list[str]:
    """`sys.path` without what is there for scripts."""
    scripts = {*_folders, *_added}
    return [each for each in sys.path if os.path.realpath(each) not in scripts]


def _script_of(module: object) -> Script | None:
    state = getattr(getattr(module, "__spec__", None), "loader_state", None)
    return state if isinstance(state, Script) else None


def _note(path: Path) -> None:
    for script in _running:
        if path.is_relative_to(script.folder):
            script._opened.add(path)


@cache
def _note_opened_files() -> None:
    """Data that a script reads, such as its weights. What libraries keep for themselves is not."""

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
