import json
import shutil
from pathlib import Path

import pytest

from ers_training.bench import references, runner
from ers_training.bench.suites import SUITES
from small_bench import QUICK, SMALL


@pytest.fixture
def small_suite(monkeypatch, tmp_path):
    """It has no references: the shipped ones are of the suite whose name it borrows."""
    monkeypatch.setitem(SUITES, QUICK, SMALL)
    monkeypatch.setattr(references, "FOLDER", tmp_path / "references")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A folder in which `counter` has finished the small suite, and its summary."""
    out = tmp_path_factory.mktemp("bench")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(references, "FOLDER", tmp_path_factory.mktemp("references"))
        return out, runner.run_bench(["counter"], out, SMALL)


@pytest.fixture
def out(finished, small_suite):
    """A copy of that folder."""
    return Path(shutil.copytree(finished[0], "out"))


@pytest.fixture
def bench(ers, small_suite):
    def run(*agents):
        status, printed, err = ers("bench", *agents, "--quick", "--out", "out", "--json")
        assert status == 0, err
        return json.loads(printed)

    return run
