"""An agent is known by what it is, and each Python file has its own neighbours."""

import pickle
import shutil
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest

from ers_agents.loading import know_agent
from ers_env import InputError, Options, Public
from ers_env.files import write_whole
from ers_env.layout import LEVELS
from ers_training import evaluate
from tables import SAMPLES

ADDS_A_FOLDER = "import sys, pathlib\nsys.path.append(str(pathlib.Path(__file__).parent / 'lib'))\n"
WAYS_TO_IMPORT = {
    "at the top": ("helper.py", "from helper import VALUE\ndef policy(seen): return VALUE"),
    "as it plays": ("helper.py", "def policy(seen):\n import helper\n return helper.VALUE"),
    "a bare folder": ("lib/k.py", "def policy(seen):\n from lib import k\n return k.VALUE"),
    "a package": ("lib/__init__.py", "import lib\ndef policy(seen): return lib.VALUE"),
    "sys.path": ("lib/k.py", ADDS_A_FOLDER + "import k\ndef policy(seen): return k.VALUE"),
    "by name": (
        "helper.py",
        "import importlib\nk = importlib.import_module('helper')\ndef policy(seen): return k.VALUE",
    ),
}


@pytest.fixture(autouse=True)
def scratch(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def write(files):
    for name, text in files.items():
        write_whole(Path(name), text)


def answer(agent):
    """What the agent's function returns, when it is called as in a game."""
    agent.policy.start(Public(Options(), LEVELS["raw"], 1))
    return agent.policy.plan(np.zeros((1, LEVELS["raw"].width), np.float32), np.arange(1))


@pytest.mark.parametrize(("helper", "source"), WAYS_TO_IMPORT.values(), ids=WAYS_TO_IMPORT)
def test_each_file_has_its_own_neighbours_as_they_are_now(helper, source):
    agents = []
    for value, folder in enumerate(["v1", "v2", "v1"]):
        write({f"{folder}/agent.py": source, f"{folder}/{helper}": f"VALUE = {value}"})
        agents.append(know_agent(f"{folder}/agent.py:policy"))
        assert answer(agents[-1]) == value
    assert [answer(agent) for agent in agents] == [0, 1, 2]
    assert len({agent.digest for agent in agents}) == 3
    assert all(list(agent.files) == ["agent.py", helper] for agent in agents)


UNPICKLES = """
import pickle
from ers_env import Policy

class Agent(Policy):
    observation = "pattern"

    def start(self, public):
        super().start(public)
        self.model = pickle.loads(b"cmodel\\nModel\\n)R.")

    def act(self, observations, ids):
        return self.layout.read(observations)["slappable"] & self.model.slaps
"""


@pytest.mark.parametrize("imported", [False, True])
def test_an_agent_unpickles_its_own_model_during_play(monkeypatch, imported):
    for folder, slaps in ("a", True), ("b", False), (".", None):
        model = f"class Model: slaps = {slaps}"
        write({f"{folder}/agent.py": UNPICKLES, f"{folder}/model.py": model})
    monkeypatch.syspath_prepend(".")  # the program has a module of that name too
    if imported:
        monkeypatch.setitem(sys.modules, "model", ModuleType("model"))
    before = sys.path[:], sys.modules.get("model")
    results = evaluate(["a/agent.py:Agent", "b/agent.py:Agent"], games=20, num_players=2)["results"]
    assert [result["win_rate"] for result in results] == [0.5, 0]
    assert (sys.path, sys.modules.get("model")) == before


def test_folders_that_a_file_adds_are_its_own_too(monkeypatch):
    monkeypatch.setitem(sys.modules, "k", ModuleType("k"))
    source = (
        ADDS_A_FOLDER.replace(".parent", ".parents[1]") + "import k\npolicy = lambda _: k.VALUE"
    )
    for value in range(2):
        write({f"{value}/agents/agent.py": source, f"{value}/lib/k.py": f"VALUE = {value}"})
    assert [answer(know_agent(f"{n}/agents/agent.py:policy")) for n in range(2)] == [0, 1]


def test_a_loaded_policy_can_be_pickled_and_its_errors_name_its_line():
    write({"agent.py": "def policy(seen): return 7\ndef bad(seen): 1 / 0"})
    assert pickle.loads(pickle.dumps(know_agent("agent.py:policy").policy)).function(None) == 7
    with pytest.raises(InputError, match=r"agent.py, line 2"):
        evaluate("agent.py:bad", games=4)


def test_a_bare_folder_gives_way_to_no_other_agents_module():
    ways = [WAYS_TO_IMPORT[way] for way in ("a package", "a bare folder", "a package")]
    for value, (helper, source) in enumerate(ways):
        write({f"{value}/agent.py": source, f"{value}/{helper}": f"VALUE = {value}"})
    agents = [know_agent(f"{value}/agent.py:policy") for value in range(3)]
    assert [answer(agent) for agent in agents] == [0, 1, 2]


def test_neighbours_hide_no_library_and_leave_the_programs_modules_alone(monkeypatch):
    monkeypatch.setitem(sys.modules, "helper", ours := ModuleType("helper"))
    source = "import helper, numpy, random\ndef policy(seen): return helper.VALUE, numpy, random"
    write({"agent.py": source, "helper.py": "VALUE = 1", "numpy.py": "1 / 0", "random.py": "1 / 0"})
    agent = know_agent("agent.py:policy")
    assert answer(agent) == (1, sys.modules["numpy"], sys.modules["random"])
    assert (sys.modules["helper"], list(agent.files)) == (ours, ["agent.py", "helper.py"])


def test_a_package_reads_its_resources_and_pickle_finds_its_classes():
    source = (
        "import importlib.resources, pickle, own\n"
        "TEXT = (importlib.resources.files(own) / 'data.txt').read_text()\n"
        "def policy(seen): return TEXT, type(pickle.loads(pickle.dumps(own.Net()))) is own.Net"
    )
    write({"agent.py": source, "own/__init__.py": "class Net: ...", "own/data.txt": "7"})
    agent = know_agent("agent.py:policy")
    assert (answer(agent), "own/data.txt" in agent.files) == (("7", True), True)


def test_code_is_known_by_the_files_that_it_reads_wherever_they_lie():
    source = (
        "from pathlib import Path\nP = Path(__file__).with_name('weights.txt').read_text()\n"
        "Path(__file__).with_name('log.txt').write_text(__file__)\ndef policy(seen): ..."
    )
    write({"a/agent.py": source, "a/weights.txt": "0.1", "a/unused.py": ""})
    first = know_agent("a/agent.py:policy")
    assert (first.is_code, list(first.files)) == (True, ["agent.py", "weights.txt"])
    shutil.copytree("a", "b")
    assert know_agent(f"b/{first.entry}").digest == first.digest
    write({"a/weights.txt": "0.9"})
    assert know_agent("a/agent.py:policy").digest != first.digest


def test_names_and_policy_files_are_known_in_any_spelling():
    shutil.copytree(SAMPLES / "run-v1", "runs/1")
    same = [
        ["risk", "Risk:min-pile=8", "risk:after_letter=0,min_pile=8.0"],
        ["risk:min_pile=7"],
        ["reflex"],
        ["counter"],
        ["net-rival-a", "NET_RIVAL_A"],
        ["net-rival-b"],
        ["runs/1", "runs/1/", Path("runs/1/policy.safetensors"), SAMPLES / "run-v1"],
        [SAMPLES / "policies-v2" / "dense.safetensors"],
    ]
    known = [{know_agent(agent)[1:3] for agent in spellings} for spellings in same]
    assert [len(each) for each in known] == [1] * len(set.union(*known))
    assert not any(is_code for _, is_code in set.union(*known))


def test_a_failure_to_load_names_the_line():
    write({"agent.py": "import helper", "helper.py": "\n1 / 0"})
    with pytest.raises(InputError, match=r"ZeroDivisionError.*\(helper.py, line 2\)"):
        know_agent("agent.py:policy")
