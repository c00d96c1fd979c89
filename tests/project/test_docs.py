"""The manual's code runs, and its commands are ones that `ers` takes. See also test_tutorials."""

import os
import re
import shlex
from functools import partial

import pytest

from ers_agents import load_agent
from ers_env.cards import parse_hands
from ers_env.latency import parse_latencies
from ers_env.options import OPTION_NAMES
from ers_env.parsing import choice, items, number, whole
from ers_env.race.options import RACE_OPTION_NAMES, RaceOptions
from ers_training.bench.suites import SUITES
from ers_training.cli import COMMANDS
from ers_training.cli.flags import given_flags
from ers_training.settings import TRAINING_NAMES, split_settings
from ers_training.settings.toml_file import read_toml
from programs import command_module, python
from tables import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


WITH_PYTHON = [page for page in PAGES if blocks(page, "python") and page.name != "recipes.md"]


@pytest.mark.parametrize("page", WITH_PYTHON, ids=lambda page: page.name)
def test_python_samples_run(page, tmp_path):
    (tmp_path / "page.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    python("page.py", cwd=tmp_path, env=os.environ | {"OMP_NUM_THREADS": "1"})  # cores are shared


def check_agents(_, agents):
    """Load the built-in agents. Any other is a file that the reader has made."""
    for agent in items(agents):
        if not re.search(r"/|\.(py|safetensors)\b", agent):
            load_agent(agent)


CHECKS = {
    "agent agents a b against seats imitate start_from": check_agents,
    "games seed workers agent_sight_ms": partial(whole, low=0, high=2**63),
    "minutes seconds start speed call_ms": partial(number, low=0, high=10**6),
    "agent_latency_ms": lambda _, latency: parse_latencies(latency, 2),
    "suite": partial(choice, allowed=SUITES),
    "hands": lambda _, hands: parse_hands(hands, len(hands)),
}


def check_values(command, args):
    """Stand in for a command's `run`: check its values, but play nothing."""
    if command == "race":
        RaceOptions.parse(given_flags(args, RACE_OPTION_NAMES))
    elif command == "train":
        files = [ROOT / path for path in args.config or () if (ROOT / path).exists()]
        stored = {key: value for path in files for key, value in read_toml(path).items()}
        split_settings(stored | given_flags(args, (*TRAINING_NAMES, *OPTION_NAMES))).parse()
    else:
        split_settings(given_flags(args, ("task", *OPTION_NAMES))).parse()
    for names, check in CHECKS.items():
        for name in names.split():
            if getattr(args, name, None):
                check(name, getattr(args, name))


@pytest.fixture
def dry_run(ers, monkeypatch):
    for name in COMMANDS:
        monkeypatch.setattr(command_module(name), "run", partial(check_values, name))
    return lambda command: ers(*shlex.split(command))


def test_commands_have_valid_flags_and_values(dry_run):
    scripts = "".join(block for page in PAGES for block in blocks(page, "bash")).replace("\\\n", "")
    commands = re.findall(r"^ers ([a-z].*?)(?: [|>&#].*)?$", scripts, re.M)
    assert len(commands) > 20
    results = {command: dry_run(command) for command in commands}
    assert {command: err for command, (status, _, err) in results.items() if status} == {}


@pytest.mark.parametrize(
    "command",
    [
        "train --steps banana",
        "train --task CardCount11-v0",
        "eval countr",
        "eval counter --games many",
        "watch counter --burn -1",
        "race --chance 2",
        "bench counter --suite slap",
    ],
)
def test_a_wrong_value_would_be_noticed(dry_run, command):
    assert dry_run(command)[0] == 2


def test_the_rules_page_lists_every_option():
    page = (ROOT / "docs" / "rules.md").read_text(encoding="utf-8")
    assert [name for name in OPTION_NAMES if f"| `{name}` |" not in page] == []
