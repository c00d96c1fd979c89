"""`ers report --add`: curves from elsewhere, and the shipped references, beside a run's own."""

import tarfile
from xml.etree import ElementTree

import pytest

from ers_env.envs.tasks import TASKS
from ers_training.sweep import drawing, outside_curves
from ers_training.sweep.report import read_run
from tables import SAMPLES, TEN, rows

HEADER = "method,task,seed,steps,win_rate\n"
CURVES = "a,0,0.1", "a,1000,0.5", "b,0,0.3", "b,2000,0.5"


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """Two methods with two seeds on the first task, and stand-ins for the references."""
    monkeypatch.chdir(tmp_path)
    with tarfile.open(SAMPLES / "sweep-v1-methods.tar.xz") as archive:
        archive.extractall(filter="data")
    shipped = "".join(f"ours,CardCount{n}-v0,1,{s},0.{n}\n" for n in (10, 16) for s in (0, 500))
    (tmp_path / "shipped.csv").write_text(HEADER + shipped)
    monkeypatch.setattr(outside_curves, "REFERENCES", tmp_path / "shipped.csv")
    return tmp_path / "sweep-methods"


def texts(figure):
    return list(ElementTree.parse(figure).getroot().itertext())


def test_added_curves_and_references_are_drawn_beside_a_run(ers, stored, tmp_path):
    run = stored / rows(stored / "results.csv")[0]["trial"]
    (tmp_path / "mine.csv").write_text(
        HEADER + "".join(f"mine,CardCount10-v0,{row}\n" for row in CURVES)
    )
    assert ers("report", run, "--add", "mine.csv", "--out", "page.html")[0] == 0
    figures = tmp_path / "page-figures"
    drawn = " ".join(texts(figures / "curve-recall-score.svg"))
    for words in "CardCount10-v0, against reflex", "mine", "reference: ours", run.name:
        assert words in drawn
    assert "20 games" not in drawn  # the added curves have no count of games
    final = texts(figures / "final-win-rate-by-method.svg")
    assert {"mine", "1k to 2k steps", "reference: ours", "500 steps", "64 steps"} <= set(final)
    added = [row for row in rows(figures / "curve-win-rate.csv") if row["method"] == "mine"]
    assert [(row["steps"], row["each_seed"], row["coverage"]) for row in added] == [
        ("0", "(0.1, 0.3)", ""),
        ("1000", "(0.5, 0.4)", ""),  # between two of the second seed's
        ("2000", "(0.5)", ""),
    ]
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert f"{TASKS[TEN].recall_score(0.1):.3f}" in page.partition('<tr class="reference">')[2]

    record = run / "run.json"
    record.write_text(record.read_text().replace('"pattern"', '"memory"'))
    assert not outside_curves.references_for(read_run(run).groups)


@pytest.mark.parametrize("missing", ["", "NaN", "#N/A"])
def test_a_seed_that_stopped_early_goes_as_far_as_it_went(tmp_path, missing):
    points = "1,1000,0.3", f"1,2000,{missing}", "2,1000,0.4", "2,2000,0.5"
    (tmp_path / "mine.csv").write_text(HEADER + "".join(f"m,{TEN},{row}\n" for row in points))
    (group,) = outside_curves.read_curves([tmp_path / "mine.csv"])
    seeds = {steps: list(known["win_rate"].seeds) for steps, known in group.curve.items()}
    assert seeds == {1000: [0.3, 0.4], 2000: [0.5]}
    assert [list(seed.curve) for seed in group.each_seed] == [[1000], [1000, 2000]]


def test_long_names_keep_their_ends_and_never_look_the_same():
    long = "a transformer with " * 5
    names = [f"{long}2 heads", f"{long}4 heads", f"{long}2{long}", f"{long}4{long}"]
    short = drawing._shortened(names, 22, lines=2)
    assert len(set(short)) == 4 and short[1].endswith("4 heads") and max(map(len, short)) < 50


def test_a_figures_csv_tells_an_added_method_from_its_namesake(ers, stored, tmp_path, no_figures):
    name = rows(stored / "results.csv")[0]["method"]
    (tmp_path / "mine.csv").write_text(f"{HEADER}{name},CardCount10-v0,1,0,0.9")
    assert ers("report", stored, "--add", "mine.csv")[0] == 0
    finals = rows(stored / "report-figures/final-win-rate-by-method.csv")
    assert (finals[0]["method"], finals[-1]["method"]) == (name, f"{name} (added)")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (HEADER + 'né,CardCount10-v0,1,"500,000",0.41\n\n', "utf-8-sig"),
        ("sep=;\r\nMethod;Task;Seed;Steps;Win rate\r\nné;CardCount10-v0;1;500.000;0,41", "cp1252"),
        ("\tseed\ttask\tmethod\twin_rate\tsteps\n0\t1\tcardcount10-v0\tné\t41%\t5e5", "utf-16"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*is not Unicode")
def test_added_curves_are_read_as_people_save_them(tmp_path, text, encoding):
    (tmp_path / "mine.csv").write_bytes(text.encode(encoding))
    (group,) = outside_curves.read_curves([tmp_path / "mine.csv"])
    assert (group.method, group.task, list(group.curve)) == ("né", "CardCount10-v0", [500_000])
    assert group.final["win_rate"].value == 0.41


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("method,task,steps,win_rate\na,CardCount10-v0,0,0", "needs one column seed"),
        (HEADER, "needs rows under a header"),
        (HEADER + "a,CardCount10-v0,1,0,41", "line 2: win_rate must be a number from 0 to 1"),
        (HEADER + "a,CardCount10-v0,1,0,0,41", "line 2 is wider than the header"),
        (HEADER + "a,CardCount10-v0,1,0", "win_rate is empty"),
        (HEADER + "a,CardCount10,1,0,0", "unknown task"),
        (HEADER + "a,CardCount10-v0,1,0,0\na,CardCount10-v0,1,0,1", "line 3: this method"),
    ],
)
def test_wrong_curves_are_refused_by_line(ers, tmp_path, text, message):
    (tmp_path / "mine.csv").write_text(text)
    status, _, err = ers("report", "--add", tmp_path / "mine.csv", "--out", tmp_path / "p.html")
    assert status == 2 and message in err and len(list(tmp_path.iterdir())) == 1
