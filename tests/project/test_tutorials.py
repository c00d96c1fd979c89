"""Each tutorial and recipe, followed as a reader would, but with smaller budgets."""

import re
import runpy
import sys

import pytest

from ers_training.bench.suites import SUITES
from small_bench import QUICK, SMALL
from tables import ROOT

TUTORIALS = ROOT / "docs" / "tutorials"
SCRIPT = runpy.run_path(str(TUTORIALS / "follow.py"))
RECIPES = (ROOT / "docs" / "recipes.md").read_text(encoding="utf-8").split("\n## ")[1:]
SMALLER = {
    "recipes.md": {"2e5": "1", "2e6": "1", "games 200": "games 4"},
    "train.md": {"1e6": "5e4", "1e5": "2e4", "games 200": "games 4", "games 40": "games 4"},
    "policy.md": {"games 200": "games 4 --max-cycles 300"},
    "memory.md": {"2_500_000": "8192", "games = 2000": "games = 20", "[1, 2, 3]": "[1, 2]"},
}


@pytest.mark.parametrize("page", sorted(TUTORIALS.glob("*.md")), ids=lambda page: page.name)
def test_a_tutorial_ends_in_its_picture(page, tmp_path, monkeypatch):
    monkeypatch.setitem(SUITES, QUICK, SMALL)
    monkeypatch.setattr("ers_training.bench.references.FOLDER", tmp_path / "no references")
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(  # a process for each trial would cost more than its training
        "ers_training.cli.sweep.run_locally", lambda work, jobs, _: ((j, work(j)) for j in jobs)
    )
    SCRIPT["follow"](page, tmp_path, SMALLER[page.name])
    shown = SCRIPT["picture_of"](page)
    made = next(tmp_path.rglob(shown.name))
    assert made.read_bytes()[:4] == shown.read_bytes()[:4] and made.stat().st_size > 5000
    assert page.read_text(encoding="utf-8").endswith(f"({shown.name})\n")


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda text: text.splitlines()[0])
def test_a_recipe_runs_alone(recipe, tmp_path):
    """`follow` raises at a block that fails. It gets only this recipe, in an empty folder."""
    assert re.search("^```(python|bash)", recipe, re.M)
    (page := tmp_path / "recipe.md").write_text(recipe, encoding="utf-8")
    smaller = {old: new for old, new in SMALLER["recipes.md"].items() if old in recipe}
    SCRIPT["follow"](page, tmp_path, smaller)
