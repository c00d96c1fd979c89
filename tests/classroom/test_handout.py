"""The handout, and the first cell on a real pip. `bare_jupyter.py` tries the real wheel."""

import subprocess
import venv
import zipfile
from pathlib import Path

import nbformat
import pip
import pytest
from lessons import make_handout, make_notebooks

from ers_env import InputError

WHEEL = "ers_env-0-py3-none-any.whl"


def write_small_wheel(folder):
    """One that needs no network, neither to build nor to install."""
    with zipfile.ZipFile(folder / WHEEL, "w") as wheel:
        for name, text in {
            "ers_training/lab.py": "",
            "ers_env-0.dist-info/METADATA": "Metadata-Version: 2.1\nName: ers-env\nVersion: 0\n",
            "ers_env-0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
            "ers_env-0.dist-info/RECORD": "",
        }.items():
            wheel.writestr(name, text)


def test_a_handout_has_the_notebooks_the_wheel_and_the_page(tmp_path, monkeypatch):
    monkeypatch.setattr(make_handout, "build_wheel", write_small_wheel)
    folder = tmp_path / "für alle"
    make_handout.make_handout(folder)
    notebooks = [f"{source.stem}.ipynb" for source in make_notebooks.SOURCES]
    names = sorted(path.name for path in folder.iterdir())
    assert names == [*notebooks, "START_HERE.txt", WHEEL, "play.html"]
    for name in notebooks:
        cells = nbformat.read(folder / name, nbformat.NO_CONVERT).cells
        first = next(cell.source for cell in cells if cell.cell_type == "code")
        assert ".whl" in first and ("[train]" in first) == (name == "4_ppo.ipynb")
    with pytest.raises(InputError, match="is left alone"):
        make_handout.make_handout(folder)


def test_the_first_cell_installs_the_wheel_once(tmp_path, monkeypatch):
    builder = venv.EnvBuilder()
    builder.create(tmp_path / "bare")
    python = builder.ensure_directories(tmp_path / "bare").env_exec_cmd
    (tmp_path / "lent").mkdir()  # our pip, which is quicker than installing another
    (tmp_path / "lent" / "pip").symlink_to(Path(pip.__file__).parent)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "lent"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    code = make_notebooks.first_cell(trains=False).source + "\nimport ers_training.lab"

    def run():
        done = subprocess.run([python, "-c", code], cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    status, said = run()
    assert status and "Upload or copy the handout's .whl file" in said
    (tmp_path / WHEEL).write_text("half a download")
    status, said = run()
    assert status and "pip could not install" in said and "invalid" in said
    write_small_wheel(tmp_path)
    status, said = run()
    assert not status and "Installing" in said and "Ready" in said
    status, said = run()
    assert not status and said.startswith("Ready")
