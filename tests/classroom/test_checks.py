"""Each exercise's check stops the likely wrong answers, and names the fault."""

import re
import textwrap
from functools import cache

import matplotlib
import pytest
from lessons import LAB, make_notebooks
from wrong_answers import CHOOSE, LATE, SIGHT, SURE, WRONG

from ers_training.lab import NotWritten
from ers_training.lab.by_hand import check_best, check_form

matplotlib.use("agg")

# Enough to reach each check. The notebooks' own tests show that the solutions pass in earnest.
HARDLY_ANY = {"GAMES": 20, "EPISODES": 4, "STEPS": 1, "STEPS_FROM_EVEN_ODDS": 1}
SKIPPED = re.compile(
    r"^(check\(|measured =|\(row,\) =|curves|grades =|env, rng =|watch\(|situations =)",
    re.MULTILINE,
)
# For some exercises, a pattern that finds the later cells that use the answer.
USED_BY = {
    ("1_by_hand", 1): r"evaluate\(on_sight",
    ("2_q_learning", 1): "def update|def q_learning",
    ("5_self_play", 1): "MY_MS = ",
}
BLANK = re.compile(r"^( *)# YOUR CODE HERE\n *raise NotWritten", re.MULTILINE)
CHECK = re.compile(r"^check_\w+\(", re.MULTILINE)


@pytest.fixture(autouse=True)
def no_plots(monkeypatch):
    monkeypatch.setattr("matplotlib.pyplot.show", lambda: matplotlib.pyplot.close("all"))


@cache
def exercises(name):
    """For each: the names that a student has by then, its cell, and the cell that checks it."""
    source = LAB / "solutions" / f"{name}.py"
    blank, solved = (
        [cell.source for cell in make_notebooks.make_notebook(source, each).cells if is_code(cell)]
        for each in (False, True)
    )
    names, found = {"NotWritten": NotWritten}, []
    for number, (cell, solution) in enumerate(zip(blank, solved, strict=True)):
        if BLANK.search(cell):
            found.append((dict(names), cell, next(filter(CHECK.search, blank[number:]))))
        if len(found) == 3:
            return found
        if not SKIPPED.search(solution) or "def " in solution:
            exec(solution, names)
            names |= HARDLY_ANY


def is_code(cell):
    return cell.cell_type == "code"


def answer(name, exercise, code):
    names, cell, check = exercises(name)[exercise - 1]
    names = dict(names, plot_win_rates=len)
    exec(BLANK.sub(lambda blank: textwrap.indent(code, blank[1]), cell), names)
    exec(check, names)
    return names


@pytest.mark.parametrize(
    ("name", "exercise", "code", "hint"),
    [
        pytest.param(name, exercise, code, hint, id=f"{name}-{exercise}-{number}")
        for name, lesson in WRONG.items()
        for exercise, answers in enumerate(lesson, 1)
        for number, (code, hint) in enumerate(answers.items())
    ],
)
def test_a_wrong_answer_is_named(name, exercise, code, hint):
    with pytest.raises(AssertionError, match=re.escape(hint)):
        answer(name, exercise, code)


@pytest.mark.parametrize(
    ("name", "exercise", "code"),
    [
        ("1_by_hand", 1, f'return ({SIGHT} & (seen["flight"] == 0)).astype(int)'),
        ("1_by_hand", 1, f"return [bool(each) for each in {SIGHT}]"),
        (
            "2_q_learning",
            1,
            "if rng.random() >= epsilon:\n    return int(values[1] > values[0])\n"
            "return rng.choice([0, 1])",
        ),
        ("2_q_learning", 1, CHOOSE.replace("values.argmax()", "values[1] > values[0]")),
        (
            "2_q_learning",
            2,
            "target = reward + (not terminated) * np.max(Q[after, :])\n"
            "Q[observation][action] = (1 - step) * Q[observation][action] + step * target",
        ),
        ("3_delay", 2, "no_flight = [bool(best.policy[each - each % 4]) for each in range(360)]"),
        ("4_ppo", 1, "return torch.logit(torch.tensor(p, dtype=float)) + np.log(10)"),
        ("5_self_play", 1, 'return np.where(seen["age"] < ms, 0.0, 1.0)'),
        ("5_self_play", 1, 'return [age >= ms for age in seen["age"]]'),
        ("5_self_play", 3, "return int(payoffs[:, played].sum(axis=1).argmax())"),
        (
            "4_ppo",
            3,
            'return observations * (np.arange(layout.width) != layout.slices["next_chance"].start)',
        ),
    ],
)
def test_another_right_answer_passes_and_works_in_the_next_cell(name, exercise, code, capsys):
    exercises(name)
    capsys.readouterr()
    names = answer(name, exercise, code)
    assert "Passed: " in capsys.readouterr().out
    if user := USED_BY.get((name, exercise)):
        solved = make_notebooks.make_notebook(LAB / "solutions" / f"{name}.py", solved=True)
        later = [
            cell.source for cell in solved.cells if is_code(cell) and re.search(user, cell.source)
        ]
        exec("\n".join(later), names)


def test_a_blank_exercise_stops_evaluate_with_one_line():
    names, cell, _ = exercises("1_by_hand")[0]
    exec(cell, names := dict(names))
    with pytest.raises(NotWritten) as stop:
        names["evaluate"](names["on_sight"], games=4)
    (line,) = stop.value._render_traceback_()
    assert "write your code in place of `raise NotWritten`" in line


def test_a_policy_that_plans_is_judged_by_its_games_alone(capsys):
    def policy(seen):
        return seen["slappable"] | seen["line_end"][:, 0, 1, 0]

    policy.observation = "lookahead"
    check_form(policy)
    check_best(policy, {"win_rate_ci": [0.91, 1]})
    assert [line[:7] for line in capsys.readouterr().out.splitlines()] == ["Passed:"] * 2


def test_a_policy_that_passes_hears_what_it_could_do_better(capsys):
    check_best(eval(f"lambda seen: {SURE} & {LATE}"), {"win_rate_ci": [0.91, 1]})
    assert "better still: it does not always slap on sight" in capsys.readouterr().out
