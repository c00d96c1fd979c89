"""Make the students' notebooks from `solutions/`, the one source. Needs jupytext.

Code between `# BEGIN SOLUTION` and `# END SOLUTION` is left out, and so are cells tagged "answer".
Each notebook's first code cell is `first_cell.py`.
"""

import argparse
import re
from pathlib import Path

import jupytext  # type: ignore[import-untyped]
import nbformat

from ers_env.files import write_whole

HERE = Path(__file__).resolve().parent
SOURCES = sorted((HERE / "solutions").glob("*.py"))
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
SOLUTION = re.compile(r"^( *)# BEGIN SOLUTION\n(.*?)\n *# END SOLUTION$", re.MULTILINE | re.DOTALL)
BLANK = r"\1# YOUR CODE HERE\n\1raise NotWritten"
LAB_IMPORT = "from ers_training.lab import "
NEEDS = '["ers_training.lab"], ""'
NEEDS_TO_TRAIN = '["ers_training.lab", "stable_baselines3", "sb3_contrib"], "[train]"'


def first_cell(trains: bool) -> nbformat.NotebookNode:
    code = (HERE / "first_cell.py").read_text(encoding="utf-8").strip()
    return nbformat.v4.new_code_cell(code.replace(NEEDS, NEEDS_TO_TRAIN) if trains else code)


def make_notebook(source: Path, solved: bool) -> nbformat.NotebookNode:
    cells = jupytext.read(source, fmt="py:percent").cells
    cells.insert(1, first_cell(trains=any("import torch" in cell.source for cell in cells)))
    for number, cell in enumerate(cells):
        tags = cell.metadata.get("tags", [])
        cell.id = f"cell-{number}"  # fixed, so that one source always gives one file
        cell.metadata = {"tags": tags} if tags else {}
        cell.source = SOLUTION.sub(r"\2" if solved else BLANK, cell.source)
        if "SOLUTION" in cell.source:
            raise ValueError(f"{source.name}: cell {number} has a SOLUTION mark without its pair")
        if not solved:
            cell.source = cell.source.replace(LAB_IMPORT, f"{LAB_IMPORT}NotWritten, ")
        if "answer" in tags and not solved:
            cell.source = "*Your answers here.*"
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


def write_notebooks(folder: Path, solved: bool) -> None:
    for source in SOURCES:
        text = nbformat.writes(make_notebook(source, solved)) + "\n"
        write_whole(folder / f"{source.stem}.ipynb", text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--solved", type=Path, metavar="DIR", help="write solved ones there instead"
    )
    solved_folder = parser.parse_args().solved
    if solved_folder and solved_folder.resolve() == HERE:
        parser.error("that folder has the students' notebooks; give another")
    write_notebooks(solved_folder or HERE, solved=solved_folder is not None)
