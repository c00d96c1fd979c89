"""Hand-ins as course sites export them. All the people are invented."""

import cProfile
import zipfile
from itertools import count

import pytest

from ers_env import InputError
from ers_training.tournament import export
from ers_training.tournament.hand_ins import read_export

POLICY = "def policy(seen):\n    return seen['slappable']\n"
NAMES = """---
submission_310000001:
  :submitters:
  - :name: Ada Lane
    :sid: '1'
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: 2026-12-01 10:20:33 Z
submission_310000002:
  :submitters:
  - :name: Bo Li
  - :name: "Zo\\u00eb Moss"
"""
BRIGHT = "5100{}-720001 - {} - {}".format
BLACK = "Lab_4 Entry_{}_attempt_2026-12-0{}-10-20-33{}".format
# For each site: the file that each student plays, or None, and then the other files.
EXPORTS = {
    "Canvas": (
        {
            "laneada": "laneada_3101_207001_policy.py",
            "libo 3102": "libo_LATE_3102_207002_policy-1.py",
            "libo 3103": "libo_3103_207005_my_2_34_rule.py",
            "48217": "_LATE_48217_9912990_policy.py",
            "4826": "_4826_991220_policy.py",
            "anon_x7Kq2": "LATE_anon_x7Kq2_207009_best-2.safetensors",
            "mosscy": None,
        },
        [
            "laneada_3101_207003_report.pdf",
            "libo_LATE_3102_207004_helper.py",
            "mosscy_3104_text.html",
        ],
    ),
    "Moodle": (
        {
            "Ada Lane": "Ada Lane_41001_assignsubmission_file/policy.py",
            "Bo Li 41002": "Bo Li_41002_assignsubmission_file_/lab/policy.py",
            "bo li 41003": "bo li_41003_assignsubmission_file_policy.py",
            ". 学生": ". 学生_41004_assignsubmission_file/mine.py",
            "Default group": "Default group_assignsubmission_file/policy.py",
            "Cy Moss": None,
        },
        [
            "Ada Lane_41001_assignsubmission_onlinetext/onlinetext.html",
            "bo li_41003_assignsubmission_file_helper.py",
            "Cy Moss_41005_assignsubmission_onlinetext_/onlinetext.html",
        ],
    ),
    "Blackboard": (
        {"alane": BLACK("alane", 2, "_mine.py"), "s123": BLACK("s123", 1, "_a_b.py"), "cy": None},
        [
            *(BLACK(user, 1, ".txt") for user in ("alane", "s123", "cy")),
            *(BLACK("alane", 1, end) for end in ("_policy.py", "_report.pdf")),
        ],
    ),
    "Brightspace": (
        {
            "Ada Lane": BRIGHT(1, "Ada Lane", "Oct 1, 2026 915 AM/policy.py"),
            "Bo Li-Wu": BRIGHT(2, "Bo Li-Wu", "Dec 7, 2026 205 PM - Bo - policy.py"),
            "Cy Moss": BRIGHT(3, "Cy Moss", "7 December, 2026 1001 AM/policy.py"),
        },
        [
            "index.html",
            BRIGHT(1, "Ada Lane", "Sep 30, 2026 1159 PM/policy.py"),
            BRIGHT(1, "Ada Lane", "Oct 2, 2026 800 AM/report.pdf"),
            BRIGHT(2, "Bo Li-Wu", "Dec 7, 2026 101 PM - policy.py"),
            BRIGHT(3, "Cy Moss", "7 December, 2026 1230 AM/policy.py"),
        ],
    ),
    "Gradescope": (
        {
            "Ada Lane": "submission_310000001/policy.py",
            "Bo Li & Zoë Moss": "submission_310000002/lab/policy.py",
            "submission_310000003": "submission_310000003/policy.py",
        },
        ["submission_metadata.yml", "submission_310000003/.DS_Store"],
    ),
    "no site": (
        {"lab_ada": "lab_ada.py", "lab_bo": "lab_bo/policy.py", "07_at_1000": "07_at_1000.py"},
        ["lab_ada.pdf", "lab_ada.safetensors", "Thumbs.db", "lab_bo/desktop.ini", "_rules.txt"],
    ),
}


@pytest.fixture
def read(tmp_path):
    numbers = count()

    def read(source, encoding=None):
        (scratch := tmp_path / f"scratch{next(numbers)}").mkdir()
        folder = export.unpack(source, scratch, encoding)
        return read_export(folder, lambda path: path.name == "standings.csv")

    return read


@pytest.fixture
def zipped(tmp_path):
    def zipped(files):
        with zipfile.ZipFile(path := tmp_path / "class.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in files.items() if isinstance(files, dict) else files:
                archive.writestr(name, text)
        return path

    return zipped


def text_of(name):
    return NAMES if name.endswith(".yml") else "LIMIT = 3" if "helper" in name else POLICY


@pytest.mark.parametrize("wrapper", ["", "assignment_4000001_export/"])
@pytest.mark.parametrize("site", EXPORTS)
def test_each_student_has_one_row_and_each_file_is_accounted_for(read, zipped, site, wrapper):
    plays, others = EXPORTS[site]
    files = [*filter(None, plays.values()), *others]
    found = read(zipped({wrapper + name: text_of(name) for name in files}))
    assert [(each.name, each.file or None) for each in found.hand_ins] == sorted(plays.items())
    listed = [*found.others, *(file for each in found.hand_ins for file in each.roles)]
    assert sorted(listed) == sorted(files)


def test_files_get_their_own_names_back_and_later_ones_replace_earlier(read, zipped):
    first, second = (BRIGHT(1, "Bo", f"Dec {day}, 2026 900 AM/") for day in (9, 10))
    files = {
        "ada_3101_207001_policy.py": POLICY,
        "ada_3101_207002_helper-1.py": "helper",
        "ada_3101_207003_layer.npy": "layer 0",
        "ada_3101_207004_layer-1.npy": "layer 1",
        first + "policy.py": POLICY,
        first + "data/weights.npy": "old",
        second + "data/weights (1).npy": "new",
    }
    bo, ada = read(zipped(files)).hand_ins
    assert {name: path.read_text() for name, path in ada.own.items()} == {
        "policy.py": POLICY,
        **dict.fromkeys(["helper.py", "helper-1.py"], "helper"),
        **{"layer.npy": "layer 0", "layer-1.npy": "layer 1"},
    }
    assert bo.own["data/weights.npy"].read_text() == "new"
    assert bo.roles[first + "data/weights.npy"] == "is replaced by a later file"


def test_a_row_says_which_of_two_policies_played(read, zipped):
    files = dict.fromkeys(["ada/policy.py", "ada/policy (1).py", "bo/policy.py"], POLICY)
    notes = [each.note for each in read(zipped(files)).hand_ins]
    assert notes == ["ada/policy (1).py plays, and not ada/policy.py", ""]


def test_attempts_whose_dates_cannot_be_read_are_not_guessed_between(read, zipped):
    dates = "3 févr. 2026 0915", "28 janv. 2026 2110"
    (ada,) = read(
        zipped({BRIGHT(1, "Ada", f"{date}/policy.py"): POLICY for date in dates})
    ).hand_ins
    assert "several policies" in ada.failure


def test_each_hand_in_gives_its_policy_or_a_reason(read, zipped):
    files = {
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
        "kit/.DS_Store": "",
        "_48213_mine.py": POLICY,
        "_shared/rules.py": "",
    }
    members = {f"class/{name}": text for name, text in files.items()}
    members |= {"__MACOSX/class/._ada.py": "", "standings.csv": ""}
    found = {each.name: each.failure or each.file for each in read(zipped(members)).hand_ins}
    expected = {
        "cy": "so that it ends in .py",
        "di": "a notebook",
        "di_other": "di_other.py",
        "Élève": "mine.py",
        "fay": "policy.safetensors",
        "gus": "several policies ('gus/one.py', 'gus/two.py')",
        "hal": "a zip",
        "ivy": "hand in a .py or .safetensors file",
        "jo": "best.safetensors",
        "kit": "hand in a .py or .safetensors file",
        "_48213_mine": "_48213_mine.py",
    }
    assert found.keys() == expected.keys()
    assert all(expected[name] in found[name] for name in found)


def test_a_students_link_is_not_followed_and_a_teachers_is(read, tmp_path):
    (ada := tmp_path / "class" / "ada").mkdir(parents=True)
    (tmp_path / "teachers.py").write_text(POLICY)
    (ada / "policy.py").write_text(POLICY)
    for link in ada / "peek.py", ada.with_name("teacher.py"):
        link.symlink_to(tmp_path / "teachers.py")
    found = read(ada.parent)
    assert [list(each.own) for each in found.hand_ins] == [["ada/policy.py"], ["teacher.py"]]
    assert found.others == {"ada/peek.py": "is passed over: it is a link"}


def test_listing_looks_at_each_file_a_fixed_number_of_times(read, zipped):
    def calls(students):
        forms = "s{0}_10{0}_20{0}_policy.py", "s{0}_10{0}_30{0}_report.pdf"
        source = zipped({form.format(n): POLICY for n in range(students) for form in forms})
        with cProfile.Profile() as profile:
            assert len(read(source).hand_ins) == students
        return sum(each.callcount for each in profile.getstats())

    assert calls(400) < 4.4 * calls(100)


def test_a_damaged_list_of_names_is_named(read, zipped):
    with pytest.raises(InputError, match=r"^submission_metadata.yml is damaged"):
        read(zipped({"submission_metadata.yml": "a: [", "submission_1/policy.py": POLICY}))


def test_a_zip_keeps_namesakes_and_accents_that_it_does_not_declare(read, zipped):
    with pytest.warns(UserWarning, match="Duplicate"):
        path = zipped([(name, POLICY) for name in ("bo.py", "bo.py", "ZoXX.py")])
    path.write_bytes(path.read_bytes().replace(b"XX", "ë".encode()))
    assert [each.name for each in read(path).hand_ins] == ["Zoë", "bo", "bo-2"]


def test_names_in_a_code_page_need_its_name(read, zipped):
    path = zipped({"XXXX.py": POLICY})
    path.write_bytes(
        path.read_bytes().replace(b"XXXX", "能登".encode("cp932"))
    )  # it has a backslash
    with pytest.raises(InputError, match="--encoding"):
        read(path)
    assert [each.name for each in read(path, "cp932").hand_ins] == ["能登"]


@pytest.mark.parametrize("name", ["../ada.py", "a\\..\\..\\ada.py", "/ada.py", "C:ada.py"])
def test_a_zip_cannot_write_outside_its_folder(read, zipped, name):
    with pytest.raises(InputError, match="outside its folder"):
        read(zipped({name: POLICY}))


def test_a_zip_that_is_too_large_or_cut_short_is_refused(read, zipped, monkeypatch):
    path = zipped({"ada.py": " " * 3 * 2**20})
    monkeypatch.setattr(export, "MAX_UNPACKED_BYTES", 2**21)
    with pytest.raises(InputError, match=r"unpacks to 3 MiB .* the limit is 2 MiB"):
        read(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="download it again"):
        read(path)
