"""Samples of each stored format stay readable, and a bad file is named for what it is."""

import contextlib
import json
import shutil
import tomllib
import zipfile

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from ers_agents import load_agent
from ers_agents.policy_file import read_tensors, write_tensors
from ers_env import InputError, Options
from ers_training import evaluate
from ers_training.settings import as_toml, read_settings
from fuzzing import ANYTHING
from tables import SAMPLES

RUN = SAMPLES / "run-v1"
POLICY = RUN / "policy.safetensors"


def test_version_1_of_a_run_gives_its_results_again_and_goes_on(ers, tmp_path):
    training, (table,) = read_settings(RUN / "settings.toml").parse()
    assert (training.recurrent, training.self_play, table.num_players) == (True, True, 2)
    (stored,) = json.loads((RUN / "evaluations.json").read_text())
    (result,) = evaluate(POLICY, "never", games=2, **stored["options"])["results"]
    assert result | {"agent": None} == stored["results"][0] | {"agent": None}
    assert Options.parse(stored["options"]) == table

    run = shutil.copytree(RUN, tmp_path / "run")
    assert ers("train", "--out", run, "--resume", "--steps", 96)[0] == 0
    assert (run / "curves.csv").read_text().startswith((RUN / "curves.csv").read_text())


def rewritten(path, **changes):
    tensors, about = read_tensors(POLICY, "policy", 99)
    write_tensors(path, tensors, about | changes)


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("data", "")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: path.write_bytes(POLICY.read_bytes()[:-9]), "cut short"),
        (lambda path: path.write_bytes(b""), "cut short"),
        (lambda path: path.write_text("a shopping list"), "not an ers policy"),
        (lambda path: safetensors.numpy.save_file({"w": np.ones(2)}, path), "not an ers policy"),
        (lambda path: shutil.copy(RUN / "checkpoint.safetensors", path), "not an ers policy"),
        (lambda path: rewritten(path, version=99), "newer version"),
        (lambda path: rewritten(path, observation="memory"), "damaged"),
        (zipped, "save_policy"),
    ],
)
def test_a_bad_policy_file_is_named_as_such(tmp_path, make, message):
    make(tmp_path / "model")
    with pytest.raises(InputError, match=message):
        load_agent(tmp_path / "model")


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("run.json", lambda data: data[:40], "cut short"),
        ("run.json", lambda data: data.replace(b'"version": 1', b'"version": 9', 1), "newer"),
        ("run.json", lambda data: data.replace(b'"settings"', b'"other"'), "damaged"),
        ("checkpoint.safetensors", lambda data: data[:-9], "cut short"),
    ],
)
def test_a_bad_run_folder_is_named_as_such(ers, tmp_path, name, change, message):
    run = shutil.copytree(RUN, tmp_path / "run")
    (run / name).write_bytes(change((run / name).read_bytes()))
    status, _, err = ers("train", "--out", run, "--resume", "--steps", 96)
    assert status == 2 and message in err


@given(st.sampled_from(sorted(read_tensors(POLICY, "policy", 99)[1])), ANYTHING)
def test_a_policy_with_any_metadata_plays_or_is_refused(tmp_path_factory, key, value):
    path = tmp_path_factory.getbasetemp() / "fuzzed.safetensors"
    rewritten(path, **{key: json.loads(json.dumps(value, default=str))})
    with contextlib.suppress(InputError):
        assert evaluate(path, games=1, max_cycles=2)["results"][0]["games"] == 4


def test_settings_survive_toml():
    tables = [{"chances": {"*": 5, "10": 1}, "first": None}, {"chances": {}}]
    written = as_toml({"against": ('C:\\é "\x7f🂡"', "\udce9"), "cut": None, "tables": tables})
    assert tomllib.loads(written) == {
        "against": ['C:\\é "\x7f🂡"', "\\udce9"],
        "tables": [{"chances": {"*": 5, "10": 1}}, {"chances": {}}],
    }
