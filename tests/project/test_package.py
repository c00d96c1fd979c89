"""The shape of the package: imports, help, and the compiled cache."""

import argparse
import ast
import os
import shutil
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib import import_module
from pathlib import Path

import pytest

import ers_agents
import ers_env
import ers_training
from ers_env.kernel.jit import SOURCES
from ers_training.cli import COMMANDS

ROOT = Path(__file__).parents[2]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def python(code, **settings):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **settings)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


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
    loaded = python("import sys, ers_training.cli.eval; print(*sys.modules)").split()
    assert not {"torch", "pygame", "matplotlib", "jinja2", "ray", "scipy.stats"} & set(loaded)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_explains_every_flag(ers, capsys, name):
    parser = argparse.ArgumentParser()
    import_module(f"ers_training.cli.{name.replace('-', '_')}").add_arguments(parser)
    assert [action.dest for action in parser._actions if not action.help] == []
    with pytest.raises(SystemExit, match="0"):
        ers(name, "--help")
    printed = capsys.readouterr().out
    shown = [action for action in parser._actions if action.help != argparse.SUPPRESS]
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


DRAW = "import ers_env.seeds as s; print(s.branch(1, [1], 2)[0], s.__file__)"


def test_an_edit_in_another_file_never_runs_stale_code(tmp_path):
    source = Path(ers_env.__file__).parent
    copy = shutil.copytree(
        source, tmp_path / "ers_env", ignore=shutil.ignore_patterns("__pycache__")
    )
    before = python(DRAW, cwd=tmp_path)
    assert str(tmp_path) in before and list(copy.rglob("*.nbi"))
    chance = copy / "kernel" / "chance.py"
    chance.write_text(chance.read_text().replace("np.uint64(30)", "np.uint64(7)"))
    assert python(DRAW, cwd=tmp_path) != before


def test_it_works_where_no_cache_can_be_written(tmp_path):
    source = Path(ers_env.__file__).parent
    copy = shutil.copytree(
        source, tmp_path / "ers_env", ignore=shutil.ignore_patterns("__pycache__")
    )
    blocker = copy / "kernel" / "__pycache__"
    blocker.touch()  # a file in the folder's place stops even root
    homeless = os.environ | dict.fromkeys(
        ["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocker)
    )
    assert python(DRAW, cwd=tmp_path, env=homeless).split()[0] == python(DRAW).split()[0]
