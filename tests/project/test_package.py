"""The shape of the package: imports, help, and the compiled cache."""

import argparse
import ast
import os
import shutil
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import ers_agents
import ers_env
import ers_training
from ers_env.kernel.jit import SOURCES
from ers_env.seeds import branch
from ers_training.cli import COMMANDS
from programs import arguments_of, python
from tables import ROOT


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


@pytest.mark.parametrize(
    ("package", "barred"),
    [(ers_env, {"ers_agents", "ers_training", "torch"}), (ers_agents, {"ers_training", "torch"})],
)
def test_imports_run_one_way(package, barred):
    for path in Path(package.__file__).parent.rglob("*.py"):
        assert not barred & {name.partition(".")[0] for name in imports(path)}, path


def test_imports_run_one_way_among_the_folders_of_ers_training():
    root, needs = Path(ers_training.__file__).parent, {}
    for path in root.glob("*/**/*.py"):
        folder = path.relative_to(root).parts[0]
        named = {name.split(".")[1] for name in imports(path) if name.startswith("ers_training.")}
        needs.setdefault(folder, set()).update(named - {folder})
    assert list(TopologicalSorter(needs).static_order())[-1] == "cli"


def test_importing_is_light():
    loaded = python("-c", "import sys, ers_training.cli.eval; print(*sys.modules)").stdout.split()
    assert not {"torch", "pygame", "matplotlib", "jinja2", "ray", "scipy.stats"} & set(loaded)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_explains_every_flag(ers, capsys, name):
    arguments = arguments_of(name)
    assert [action.dest for action in arguments if not action.help] == []
    with pytest.raises(SystemExit, match="0"):
        ers(name, "--help")
    printed = capsys.readouterr().out
    shown = [action for action in arguments if action.help != argparse.SUPPRESS]
    assert [flag for each in shown for flag in each.option_strings if flag not in printed] == []


def test_the_version_is_the_one_that_is_cited_and_logged(ers, capsys):
    with pytest.raises(SystemExit, match="0"):
        ers("--version")
    version = capsys.readouterr().out.split()[1]
    assert f"version: {version}\n" in (ROOT / "CITATION.cff").read_text()
    assert f"\n## {version}\n" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")


def test_a_missing_extra_names_its_line(ers, monkeypatch):
    monkeypatch.setattr("ers_env.extras.find_spec", lambda name: None)
    status, _, err = ers("train")
    assert status == 2 and 'pip install ".[train]"' in err


def test_the_cache_stamp_covers_all_that_the_kernel_imports():
    root = Path(ers_env.__file__).parent.parent
    stamped = {".".join(path.relative_to(root).with_suffix("").parts) for path in SOURCES}
    for path in (root / "ers_env" / "kernel").glob("*.py"):
        assert {name for name in imports(path) if name.startswith("ers_")} <= stamped


@pytest.fixture
def copy(tmp_path):
    """Of `ers_env`, with nothing compiled."""
    source, caches = Path(ers_env.__file__).parent, shutil.ignore_patterns("__pycache__")
    return shutil.copytree(source, tmp_path / "ers_env", ignore=caches)


def draw(copy, **settings):
    """A number from the kernel of that copy."""
    code = "import ers_env.seeds as s; print(s.branch(1, [1], 2)[0], s.__file__)"
    number, file = python("-c", code, cwd=copy.parent, **settings).stdout.split(maxsplit=1)
    assert str(copy) in file
    return int(number)


def test_an_edit_in_another_file_never_runs_stale_code(copy):
    before = draw(copy)
    assert list(copy.rglob("*.nbi"))
    chance = copy / "kernel" / "chance.py"
    chance.write_text(chance.read_text().replace("np.uint64(30)", "np.uint64(7)"))
    assert draw(copy) != before


def test_it_works_where_no_cache_can_be_written(copy):
    blocker = copy / "kernel" / "__pycache__"
    blocker.touch()  # a file in the folder's place stops even root
    homeless = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocker))
    assert draw(copy, env=os.environ | homeless) == branch(1, [1], 2)[0]
