"""Run the solved notebooks from a real handout, in a new environment that has only Jupyter.

It needs the network and takes minutes, so it is no part of the test suite.
"""

import argparse
import os
import subprocess
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from lessons import make_handout, make_notebooks
from test_notebooks import count_checks, shortened


def main(numbers, also):
    with TemporaryDirectory() as scratch:
        handout, builder = Path(scratch, "handout"), venv.EnvBuilder(with_pip=True)
        make_handout.make_handout(handout)
        builder.create(Path(scratch, "bare"))
        programs = Path(builder.ensure_directories(Path(scratch, "bare")).bin_path)
        env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        env["PATH"] = os.pathsep.join([str(programs), env["PATH"]])

        def run(program, *words):
            subprocess.run([programs / program, *words], cwd=handout, env=env, check=True)

        run("pip", "install", "--quiet", "ipykernel", "nbclient", *also)
        for number in numbers:
            name = make_notebooks.SOURCES[number - 1].stem
            path = handout / f"{name}.ipynb"
            nbformat.write(shortened(name), path)
            run("jupyter", "execute", "--inplace", path)
            ran = nbformat.read(path, nbformat.NO_CONVERT)
            passed, checks = count_checks(ran)
            installed = "Installing" in str(ran.cells[1].outputs)
            print(f"{path.name}: {passed} of {checks} checks passed; installed first: {installed}")
            if passed != checks:
                raise SystemExit(1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    numbers = range(1, len(make_notebooks.SOURCES) + 1)
    parser.add_argument("--notebooks", nargs="+", type=int, choices=numbers, default=numbers)
    parser.add_argument(
        "--also", nargs="+", default=[], metavar="PACKAGE", help="what a hosted service has already"
    )
    args = parser.parse_args()
    main(args.notebooks, args.also)
