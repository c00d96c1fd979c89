"""The classroom's scripts, which are no installed package."""

import sys
from importlib import import_module
from pathlib import Path

LAB = Path(__file__).parents[2] / "examples" / "classroom"
sys.path.append(str(LAB))
make_handout, make_notebooks = map(import_module, ["make_handout", "make_notebooks"])
