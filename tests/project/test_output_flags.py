"""An output flag replaces only a file of its own kind, and refuses any other before it works."""

import shutil

import pytest
from matplotlib.figure import Figure

from ers_env import InputError
from ers_training.cli import COMMANDS
from ers_training.output.targets import PLOT, check_target, page, sheet
from programs import arguments_of
from tables import SAMPLES

OLD = SAMPLES / "outputs-0.2"
TABLE = "--games 2 --num-players 2 --max-cycles 5"
FLAGS = {  # each with the rest of a command that would otherwise work, and a name for its file
    ("eval", "--games-out"): (f"never {TABLE}", "mine.csv"),
    ("eval", "--events"): (f"never {TABLE}", "mine.csv"),
    ("eval", "--plot"): ("never --task CardCount10-v0 --games 2", "mine.svg"),
    ("why", "--plot"): (f"never reflex {TABLE}", "mine.png"),
    ("report", "--out"): ("sweep", "mine.html"),
    ("fit-latency", "--plot"): ("times.csv", "mine.pdf"),
    ("watch", "--save"): ("never --seconds 1", "mine.gif"),
    ("replay", "--save"): ("replay.json", "mine.webp"),
    ("play", "--save"): ("--short", "mine.json"),
    ("play", "--times-out"): ("--short", "mine.csv"),
    ("web", "--out"): ("", "mine.html"),
    ("race", "--plot"): ("", "mine.png"),
    ("tournament", "--out"): ("entries", "mine.csv"),
    ("tournament", "--page"): ("entries", "mine.html"),
}
INPUTS = {"--config", "--replay", "--add", "--start-from", "--core"}


def test_every_flag_that_names_a_file_is_tried_here():
    found = set()
    for name in COMMANDS:
        files = [each for each in arguments_of(name) if str(each.metavar).startswith("FILE")]
        found |= {(name, flag) for each in files for flag in set(each.option_strings) - INPUTS}
    assert found == FLAGS.keys()


@pytest.mark.parametrize(("command", "flag"), FLAGS)
def test_a_users_file_is_left_alone(ers, tmp_path, monkeypatch, command, flag):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SAMPLES / "sweep-v1", "sweep")
    shutil.copy(SAMPLES / "replay.json", ".")
    (tmp_path / "times.csv").write_text("".join(f"{300 + n * n}\n" for n in range(20)))
    (tmp_path / "entries").mkdir()
    for name in "ann", "bo":
        (tmp_path / "entries" / f"{name}.py").write_text("policy = lambda seen: seen['slappable']")
    words, name = FLAGS[command, flag]
    (tmp_path / name).write_text("rt_ms,won,card_at_ms\n412,1,900\n")
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    status, printed, err = ers(command, *words.split(), flag, name)
    assert (status, printed) == (2, "") and f"as in {flag} mine-2." in err
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


@pytest.mark.parametrize(("flag", "own"), [("--games-out", "games"), ("--events", "events")])
def test_a_table_is_replaced_by_the_flag_that_wrote_it_in_any_release(ers, tmp_path, flag, own):
    folder = shutil.copytree(OLD, tmp_path / "old")
    for name in "games", "events", "games", "events":
        status = ers("eval", "risk", *TABLE.split(), flag, folder / f"{name}.csv")[0]
        assert status == (0 if name == own else 2)
    assert "never" not in (folder / f"{own}.csv").read_text()


@pytest.mark.parametrize("command", ["web", "report", "tournament"])
def test_an_earlier_releases_page_is_known_by_its_command(command):
    own = {"report": {"bench-head", "sweep-head"}}.get(command, {f"{command}-head"})
    assert {p.stem for p in OLD.glob("*.html") if page(f"ers {command}").may_replace(p)} == own


def test_a_table_to_which_a_user_added_a_column_is_theirs(tmp_path):
    path, kind = tmp_path / "standings.csv", sheet(["place", "entry"])
    path.write_text("place,entry\r\n1,Zoë\r\n", encoding="utf-8-sig")
    assert kind.may_replace(path)
    path.write_text("place,entry,grade\n1,Zoë,A\n", encoding="utf-8")
    assert not kind.may_replace(path)


def test_a_plot_replaces_a_plot_but_no_paper(tmp_path):
    for suffix in PLOT.suffixes:
        Figure((1, 1)).savefig(path := tmp_path / f"plot{suffix}")
        assert PLOT.may_replace(path)
    path.write_bytes(b"%PDF-1.5 /Producer (pdfTeX)")
    with pytest.raises(InputError, match="is not a picture"):
        check_target("--plot", path, PLOT)
