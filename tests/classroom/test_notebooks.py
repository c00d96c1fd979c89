"""The notebooks that students and teachers get, and that the solutions run."""

import re
import subprocess
import sys

import nbformat
import pytest
from lessons import LAB, make_notebooks
from nbclient import NotebookClient

make_notebook = make_notebooks.make_notebook

FEWER_STEPS = {
    "1_by_hand": "GAMES = 100; MIN_PILES = [2, 8]",
    "2_q_learning": "EPISODES = 12_000",
    "3_delay": "EPISODES = 500",
    "4_ppo": "STEPS = 160_000; STEPS_FROM_EVEN_ODDS = 8000; GAMES = 100",
    "5_self_play": "ROUNDS = 1000",
}
# Only the last of 3_delay's four runs has a pass mark to reach.
GRADED_RUN, GRADED_STEPS = 'curves["both hidden, with memory"] =', "EPISODES = 10_000"


def shortened(name):
    notebook = make_notebook(LAB / "solutions" / f"{name}.py", solved=True)
    (parameters,) = [
        cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ())
    ]
    parameters.source += "\n" + FEWER_STEPS[name]
    for cell in notebook.cells:
        if cell.source.startswith(GRADED_RUN):
            cell.source = f"{GRADED_STEPS}\n{cell.source}"
    return notebook


def outputs_of(cells):
    return [output for cell in cells for output in cell.get("outputs", [])]


def count_checks(notebook):
    """How many have passed, and how many there are."""
    printed = "".join(output.get("text", "") for output in outputs_of(notebook.cells))
    checks = sum(
        len(re.findall(r"^(check\w*|hand_in)\(", cell.source, re.M)) for cell in notebook.cells
    )
    return printed.count("Passed: "), checks


def test_the_students_notebooks_have_not_drifted():
    assert sorted(path.stem for path in LAB.glob("*.ipynb")) == list(FEWER_STEPS)
    for source in (LAB / "solutions").glob("*.py"):
        stored = nbformat.read(LAB / f"{source.stem}.ipynb", nbformat.NO_CONVERT)
        made = make_notebook(source, solved=False)
        assert stored.cells == made.cells, "run python examples/classroom/make_notebooks.py"


@pytest.mark.parametrize("name", FEWER_STEPS)
def test_students_get_no_answers(name):
    text = (LAB / f"{name}.ipynb").read_text(encoding="utf-8")
    source = (LAB / "solutions" / f"{name}.py").read_text(encoding="utf-8")
    assert text.count("YOUR CODE HERE") == source.count("BEGIN SOLUTION") == 3
    assert "import NotWritten, " in text
    assert "### Answers" in source
    assert "### Answers" not in text


def test_a_mark_without_its_pair_is_refused(tmp_path):
    (tmp_path / "lesson.py").write_text("# %%\n# BEGIN SOLUTION\nanswer = 42\n")
    with pytest.raises(ValueError, match="without its pair"):
        make_notebook(tmp_path / "lesson.py", solved=False)


def test_teachers_get_a_folder_of_solved_notebooks(tmp_path):
    folder = tmp_path / "corrigés 1"
    subprocess.run([sys.executable, LAB / "make_notebooks.py", "--solved", folder], check=True)
    assert sorted(path.stem for path in folder.iterdir()) == list(FEWER_STEPS)
    assert "### Answers" in (folder / "3_delay.ipynb").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", FEWER_STEPS)
def test_the_solution_passes_its_checks(name, tmp_path):
    notebook = shortened(name)
    notebook.cells.append(nbformat.v4.new_code_cell("import sys; print('torch' in sys.modules)"))
    NotebookClient(notebook, timeout=None, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = outputs_of(notebook.cells)

    passed, checks = count_checks(notebook)
    assert passed == checks >= 3
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 3
    assert any("100%" in output.get("text", "") for output in outputs)  # a progress bar
    assert outputs[-1].text.strip() == str(name == "4_ppo")
    if name == "1_by_hand":
        exercise = next(n for n, cell in enumerate(notebook.cells) if "Exercise" in cell.source)
        assert "<iframe" in str(outputs_of(notebook.cells[:exercise]))
