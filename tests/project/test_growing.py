"""The contributors' page's edits work, and leave stored results and shipped networks whole."""

import json
import os
import re
import shutil

import gymnasium

from ers_env import BatchEnv, Options
from ers_env.replay import Replay
from ers_training.bench.suites import SUITES
from ers_training.settings import join_settings, read_settings
from programs import python
from tables import ROOT, SAMPLES, Game


def what_must_stay():
    env = gymnasium.make("ers_env:ERS-v0", opponents=["net-memory-v1", "net-raw-v1", "counter"])
    env.reset(seed=0)
    for _ in range(150):
        view = env.step(0)[0]
    suite = SUITES["slap-v1"]
    return {
        "play of the networks": [view.tolist(), env.unwrapped.snapshot()],
        "a benchmark's files": [
            suite.scenario_match("risk", s).describe() for s in suite.scenarios
        ],
        "a run's settings": join_settings(*read_settings(SAMPLES / "run-v1/settings.toml").parse()),
        "a replay's table": Replay.load(SAMPLES / "replay.json").options.as_dict(),
    }


def what_is_new():
    burnt = Game("2 3 4", "5 6 8", lock_after_burn=True).run(1).run(slap=[0])
    seven = Game("7 2", "5 6", patterns=["seven"])
    return {
        "locked out": burnt["locked_out"],
        "stored": Options(lock_after_burn=True).as_dict()["lock_after_burn"],
        "chance of a seven": seven.sees("next_chance"),
        "slappable": seven.run(1).sees("slappable"),
        "flags": sum(seven.sees("patterns")),
        "width": BatchEnv(1).layout.width,
    }


def make_the_pages_edits(root):
    page = (ROOT / "docs" / "contributing.md").read_text(encoding="utf-8")
    edits = re.findall(r"^--- (\S+)\n((?:(?: |\+|-(?!--)).*\n)+)", page, re.M)
    assert len(edits) == 6
    for name, diff in edits:
        old, new = (
            "".join(line[1:] for line in diff.splitlines(True) if line[0] in kept)
            for kept in (" -", " +")
        )
        text = (root / name).read_text(encoding="utf-8")
        assert text.count(old) == 1, name
        (root / name).write_text(text.replace(old, new), encoding="utf-8")


def test_a_new_option_and_a_new_pattern_work_and_change_nothing_else(tmp_path):
    shutil.copytree(ROOT / "ers_env", tmp_path / "ers_env", ignore=shutil.ignore_patterns("__pyc*"))
    make_the_pages_edits(tmp_path)
    code = (
        "from project.test_growing import *; print(json.dumps([what_must_stay(), what_is_new()]))"
    )
    path = os.pathsep.join(map(str, [tmp_path, ROOT / "tests", ROOT / "agents", ROOT / "training"]))
    plain = os.environ | {"PYTHONPATH": path, "NUMBA_DISABLE_JIT": "1"}
    stayed, new = json.loads(python("-c", code, env=plain, cwd=tmp_path).stdout)
    assert stayed == json.loads(json.dumps(what_must_stay()))
    assert new == {
        "locked out": [0],
        "stored": True,
        "chance of a seven": 0.25,
        "slappable": True,
        "flags": 0,
        "width": 170,
    }


def test_the_page_maps_every_folder():
    page = (ROOT / "docs" / "contributing.md").read_text(encoding="utf-8")
    packages = ROOT / "ers_env", ROOT / "agents/ers_agents", ROOT / "training/ers_training"
    folders = {path.parent.name for each in packages for path in each.rglob("__init__.py")}
    assert [name for name in folders if f"{name}/" not in page] == []
