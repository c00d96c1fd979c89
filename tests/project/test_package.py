"""The shape of the package: imports, the public surface, and the compiled cache."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ers_agents
import ers_env
import ers_training
from ers_env.kernel.jit import SOURCES
from ers_training.cli import COMMANDS

PACKAGES = ers_env, ers_agents, ers_training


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


def test_importing_is_light():
    loaded = python("import sys, ers_training.cli.eval; print(*sys.modules)").split()
    assert not {"torch", "pygame", "matplotlib", "jinja2", "ray", "scipy.stats"} & set(loaded)


def test_the_public_surface():
    assert {package.__name__: " ".join(package.__all__) for package in PACKAGES} == {
        "ers_env": (
            "FLIP SLAP TASKS WAIT BatchEnv InputError Options Policy Public ers_v0 make_policy"
        ),
        "ers_agents": "Autopilot Heuristic load_agent",
        "ers_training": "evaluate",
    }


@pytest.mark.parametrize("words", [["--version"], [], *([name, "--help"] for name in COMMANDS)])
def test_help(ers, capsys, words):
    with pytest.raises(SystemExit, match="0"):
        ers(*words)
    assert "ers" in capsys.readouterr().out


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
