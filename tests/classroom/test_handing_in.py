"""The cell that writes a student's policy to a file, and checks the file."""

from contextlib import suppress
from pathlib import Path

import pytest

from ers_training.lab import hand_in

POLICY = "def policy(seen):\n    return np.logical_or(seen['slappable'], is_time(seen))"


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def notebook_after(*cells):
    names = {"In": ["", *cells]}
    for cell in cells:
        with suppress(SyntaxError):
            exec(cell, names)
    return names


def test_the_file_has_the_latest_of_all_that_the_policy_uses_and_nothing_else(capsys):
    notebook = notebook_after(
        "import json\nimport numpy as np\nfrom functools import cache\nseen = json.dumps(1)",
        "def policy(seen):\n    return seen['age'] > 111",
        POLICY + "\n\npolicy.observation = 'pattern'",
        "TIMES = {'blind': 222}\nTIMES['blind'] = 700",
        "def oops(:",
        "@cache\ndef after(key):  # a comment\n    return lambda seen: seen['age'] >= TIMES[key]",
        "is_time = after('blind')\nprint(seen)",
    )
    hand_in("Zoë O'Neil", notebook)
    assert "Passed: " in capsys.readouterr().out
    code = Path("Zoë_O_Neil.py").read_text("utf-8")
    assert "# a comment" in code and "policy.observation" in code
    assert not any(words in code for words in ("json", "111", "print"))


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["from numpy import *", "policy = lambda seen: greater(seen['age'], 700)"], "greater"),
        (
            ["AGES = []\nAGES.append(700)", "policy = lambda seen: seen['age'] > sum(AGES)"],
            "unlike",
        ),
        ([], "run the cell that defines `policy`"),
    ],
)
def test_a_file_that_would_not_play_as_the_notebook_does_is_not_passed(cells, words):
    with pytest.raises(AssertionError, match=words):
        hand_in("ada", notebook_after(*cells))


def test_a_file_that_the_student_wrote_is_kept():
    Path("ada.py").write_text("# mine")
    with pytest.raises(AssertionError, match="that name is taken"):
        hand_in("ada", notebook_after(POLICY))
    assert Path("ada.py").read_text() == "# mine"
