"""Hand-ins as course sites export them."""

import zipfile

import pytest

from ers_env import InputError
from ers_training.tournament import hand_ins
from ers_training.tournament.names import short_names

POLICY = "def policy(seen):\n    return seen['slappable']\n"
ATTEMPT = "Lab 4 Entry_{}_attempt_2026-12-01-10-2{}-33"


@pytest.mark.parametrize(
    "names",
    [
        {"ada_lovelace": "ada_lovelace", "Anne-Marie": "Anne-Marie", "07_at_1000": "07_at_1000"},
        {ATTEMPT.format("s1234567", 0) + "_mine": "s1234567", ATTEMPT.format("bo", 1): "bo"},
        {"lovelaceada_LATE_48213_99123_policy-1": "lovelaceada_LATE", "libo_48214_99124_p": "libo"},
        {
            "Bo Li_123450_assignsubmission_file_": "Bo Li 123450",
            "bo li_123451_assignsubmission_file_": "bo li 123451",
            "学生_123452_assignsubmission_file_": "学生",
        },
        {"Ada Li - Dec 1, 2026 1020 AM": "Ada Li", "Bo - Nov 30, 2026 915 PM": "Bo"},
        {"lab4-Team 1": "Team 1", "lab4-Team 2": "Team 2"},
        {f"lab_{name}": name for name in ("ada", "bo", "cy", "di")} | {"teacher": "teacher"},
        {"policy": "policy", "policy copy": "copy"},
    ],
)
def test_a_name_loses_what_the_course_site_added(names):
    assert short_names({name: name for name in names}) == names


def found_in(source):
    with hand_ins.unpacked(source) as folder:
        found = hand_ins.find_hand_ins(folder, lambda path: path.name == "standings.csv")
        return {each.name: each.failure or each.path.name for each in found}


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files:
            archive.writestr(name, text)
    return path


def test_each_hand_in_gives_its_policy_or_a_reason(tmp_path):
    files = {
        "ada.py": POLICY,
        "ada.safetensors": "",
        "bo_12345.txt": "a receipt",
        "bo_12345_entry.py": POLICY,
        "cy.py.txt": POLICY,
        "di.ipynb": "{}",
        "di_other.py": POLICY,
        "Élève/work/mine.py": "from helper import rule as policy\n",
        "Élève/work/helper.py": "def rule(seen): ...",
        "Élève/work/net.safetensors": "",
        "fay\\checkpoint.safetensors": "",
        "fay\\policy.safetensors": "",
        "gus/one.py": POLICY,
        "gus/two.py": POLICY,
        "hal/entry.zip": "",
        "ivy/report.pdf": "",
        "jo/train.py": "import ers_env",
        "jo/best.safetensors": "",
        "_48213_mine.py": POLICY,
        "standings.csv": "",
        "_shared/rules.py": "",
    }
    members = [(f"class/{name}", text) for name, text in files.items()]
    found = found_in(zipped(tmp_path / "class.zip", [*members, ("__MACOSX/class/._ada.py", "")]))
    expected = {
        "ada.py": "ada.py",
        "ada.safetensors": "ada.safetensors",
        "bo": "bo_12345_entry.py",
        "cy": "so that it ends in .py",
        "di": "a notebook",
        "di_other": "di_other.py",
        "Élève": "mine.py",
        "fay": "policy.safetensors",
        "gus": "several policies ('one.py', 'two.py')",
        "hal": "a zip",
        "ivy": "hand in a .py or .safetensors file",
        "jo": "best.safetensors",
        "48213_mine": "_48213_mine.py",
    }
    assert found.keys() == expected.keys()
    assert all(expected[name] in found[name] for name in found)


def test_a_zip_keeps_namesakes_and_accents_that_it_does_not_declare(tmp_path):
    with pytest.warns(UserWarning, match="Duplicate"):
        path = zipped(
            tmp_path / "a.zip", [(name, POLICY) for name in ("bo.py", "bo.py", "ZoXX.py")]
        )
    path.write_bytes(path.read_bytes().replace(b"XX", "ë".encode()))
    assert found_in(path) == {"Zoë": "Zoë.py", "bo": "bo.py", "bo-2": "bo-2.py"}


@pytest.mark.parametrize("name", ["../ada.py", "a\\..\\..\\ada.py", "/ada.py", "C:ada.py"])
def test_a_zip_cannot_write_outside_its_folder(tmp_path, name):
    with pytest.raises(InputError, match="outside its folder"):
        found_in(zipped(tmp_path / "a.zip", [(name, POLICY)]))


def test_a_zip_that_is_too_large_or_cut_short_is_refused(tmp_path, monkeypatch):
    path = zipped(tmp_path / "a.zip", [("ada.py", " " * 3 * 2**20)])
    monkeypatch.setattr(hand_ins, "MAX_UNPACKED_BYTES", 2**21)
    with pytest.raises(InputError, match=r"unpacks to 3 MiB .* the limit is 2 MiB"):
        found_in(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="download it again"):
        found_in(path)
