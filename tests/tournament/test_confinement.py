"""What an entry can reach. Each test makes the files, servers and processes that it aims at."""

import socket
import subprocess
import sys

import pytest

from ers_training.tournament import confinement
from ers_training.tournament.confinement import LANDLOCK_VERSION
from programs import python
from tables import ROOT

POLICY = "\ndef policy(seen):\n    return seen['slappable']\n"
DENIED = "PermissionError"


def needs_landlock(version):
    return pytest.mark.skipif(version > LANDLOCK_VERSION, reason=f"it needs Landlock {version}")


@pytest.fixture
def check(ers, tmp_path):
    """Hand in each piece of code before a sound policy, and give what `--check` says of each."""

    def check(*flags, **entries):
        (folder := tmp_path / "class").mkdir(exist_ok=True)
        for name, code in entries.items():
            (folder / f"{name}.py").write_text(code + POLICY)
        lines = ers("tournament", folder, "--check", "--trust", *flags)[1].splitlines()
        verdicts = dict(line.split(" ", 1) for line in lines)
        return [verdicts[name] for name in entries]

    return check


@needs_landlock(3)
def test_an_entry_cannot_reach_the_teachers_files_the_seed_or_a_rival(check, tmp_path, monkeypatch):
    grades, seed = tmp_path / "grades.csv", tmp_path / "class" / ".tournament" / "seed.json"
    seed.parent.mkdir(parents=True)
    for path in grades, seed:
        path.write_text("secret")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    attempts = {
        "reads": f"open({str(grades)!r})",
        "reads_seed": f"open({str(seed)!r})",
        "reads_rival": f"open({str(tmp_path / 'class' / 'reads.py')!r})",
        "lists_rivals": "os.listdir('..')",
        "writes": f"open({str(grades)!r}, 'a')",
        "empties": f"os.truncate({str(grades)!r}, 0)",
        "deletes": f"os.remove({str(grades)!r})",
        "creates": f"open({str(tmp_path / 'new')!r}, 'w')",
    }
    verdicts = check(**{name: f"import os\n{code}" for name, code in attempts.items()})
    assert all(f"{DENIED}: an entry may not use this" in each for each in verdicts), verdicts
    assert grades.read_text() == "secret" and not (tmp_path / "new").exists()


@needs_landlock(4)
def test_an_entry_cannot_open_a_tcp_connection(check):
    with socket.create_server(("127.0.0.1", 0)) as server:
        (verdict,) = check(calls=f"import socket\nsocket.socket().connect({server.getsockname()})")
        assert DENIED in verdict
        socket.create_connection(server.getsockname()).close()  # others can


@needs_landlock(6)
def test_an_entry_cannot_signal_another_process(check):
    words = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with subprocess.Popen(words, stdin=subprocess.PIPE) as bystander:
        (verdict,) = check(kills=f"import os\nos.kill({bystander.pid}, 15)")
        assert DENIED in verdict and bystander.poll() is None


@needs_landlock(1)
def test_an_entry_is_not_shown_the_teachers_variables_or_command(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "secret")
    code = "import os, sys\nassert 'secret' not in repr(os.environ) and '--seed' not in sys.argv"
    (tmp_path / "ada.py").write_text(code + POLICY)
    python("-m", "ers_training.cli", "tournament", tmp_path, "--check", "--trust", "--seed", "7")


def test_an_entry_has_its_own_files_the_shared_ones_and_a_scratch_folder(ers, tmp_path):
    uses = """import tempfile, _rules, helper
assert open("weights.txt").read() == helper.NAME and _rules.LIMIT == 3
open("log.txt", "x").close()
open("weights.txt", "w").close()
tempfile.TemporaryFile().close()
"""
    files = {
        "_rules.py": "LIMIT = 3",
        "ada_3101_207001_policy.py": uses + POLICY,
        "ada_3101_207002_helper-1.py": "NAME = 'ada'",
        "ada_3101_207003_weights.txt": "ada",
        "bo/lab/policy.py": uses + POLICY,
        "bo/lab/helper.py": "NAME = 'bo'",
        "bo/lab/weights.txt": "bo",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    status, printed, _ = ers("tournament", tmp_path, "--check", "--trust")
    assert status == 0 and all(name in printed for name in files), printed
    left = {p.relative_to(tmp_path).as_posix(): p for p in tmp_path.rglob("*") if p.is_file()}
    assert {name: path.read_text() for name, path in left.items()} == files


def test_numpy_torch_and_numba_work_in_an_entry(check):
    verdicts = check(
        "--seconds=300",
        with_numpy="import numpy as np\nassert np.linalg.det(np.fft.fft(np.eye(2))).real < 0",
        with_torch="import torch\nassert torch.nn.Linear(2, 3)(torch.ones(2)).shape == (3,)",
        with_numba="import numba\n@numba.njit(cache=True)\ndef one(): return 1\nassert one() == 1",
    )
    assert all(each.startswith("works") for each in verdicts), verdicts


NEVER_COMPILES = """
from numba.core import event

class Refusal(event.Listener):
    def on_start(self, compilation):
        raise ValueError(f"it had to compile {compilation.data['dispatcher']}")
    on_end = on_start

event.register("numba:compile", Refusal())
"""


def test_the_search_example_plays_with_the_kernel_that_is_compiled_already(ers, tmp_path):
    search = (ROOT / "examples" / "search.py").read_text(encoding="utf-8")
    quick = search.replace("GAMES, STEPS = 8, 8", "GAMES, STEPS = 1, 2")
    (tmp_path / "search.py").write_text(quick + NEVER_COMPILES, encoding="utf-8")
    (tmp_path / "sight.py").write_text(POLICY + "policy.observation = 'lookahead'")
    flags = "--trust", "--games=4", "--minutes=0.1", "--call-ms=1000"
    status, printed, _ = ers("tournament", tmp_path, *flags)
    assert status == 0 and "search.py" in printed and "is out" not in printed, printed


def test_a_reply_that_makes_no_sense_puts_only_its_entry_out(check):
    patches = "from ers_training.tournament.entry import _Student\n_Student.choose = lambda *_: {}"
    verdicts = check(short=patches.format("b'1'"), large=patches.format("b'z' * 20"), sound="")
    assert ["makes no sense" in each for each in verdicts] == [True, True, False]


@pytest.mark.parametrize("version", [0, 2])
def test_where_it_cannot_be_confined_code_needs_trust(ers, tmp_path, monkeypatch, version):
    monkeypatch.setattr(confinement, "LANDLOCK_VERSION", version)
    (tmp_path / "ada.safetensors").write_text("half a file")
    assert "ada is broken" in ers("tournament", tmp_path, "--check")[1]
    (tmp_path / "bo.py").write_text(POLICY)
    status, printed, err = ers("tournament", tmp_path, "--check")
    assert (status, printed) == (2, "") and "--trust" in err
    assert "bo works" in ers("tournament", tmp_path, "--check", "--trust")[1]
