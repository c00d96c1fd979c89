"""The manual's code runs, and its commands are ones that `ers` takes. See also test_tutorials."""

import os
import re
import shlex

import pytest

from ers_env.options import OPTION_NAMES
from ers_training.cli import COMMANDS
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


def test_commands_parse(ers, monkeypatch):
    for name in COMMANDS:
        monkeypatch.setattr(command_module(name), "run", lambda args: None)
    scripts = "".join(block for page in PAGES for block in blocks(page, "bash")).replace("\\\n", "")
    commands = re.findall(r"^ers ([a-z].*?)(?: [|>&#].*)?$", scripts, re.M)
    assert len(commands) > 20
    for command in commands:
        status, _, err = ers(*shlex.split(command))
        assert status == 0, (command, err)


def test_the_rules_page_lists_every_option():
    page = (ROOT / "docs" / "rules.md").read_text(encoding="utf-8")
    assert [name for name in OPTION_NAMES if f"| `{name}` |" not in page] == []
