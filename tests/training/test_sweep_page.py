"""`ers report` on a sweep: its figures are those of the trials, and users' text stays text."""

import json
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.stats import trim_mean
from small_runs import run_here

from ers_env.envs.tasks import TASKS
from ers_training.cli import main
from ers_training.runs.eval_curves import read_points
from ers_training.sweep import drawing
from tables import SAMPLES, TEN, rows

NASTY = "=<script>$\\frac{</svg>"
SWEEP = f"""
task = "CardCount10-v0"
steps = 512
eval_every = 256
num_tables = 16
n_steps = 16
[method.'{NASTY}']
[grid]
seed = [1, 2, 3, 4]
max_cycles = [100, 3000]
[eval]
games = 40
"""


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    (grid := tmp_path_factory.mktemp("grid") / "grid.toml").write_text(SWEEP)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ers_training.runs.curves.write_picture", lambda *_: None)
        patch.setattr("ers_training.learn.event_ppo.FIRST_WAIT_LOGIT", 0)  # so that seeds differ
        patch.setattr("ers_training.cli.sweep.run_locally", run_here)
        assert main(["sweep", str(grid), "--out", str(folder)]) == 0
    assert main(["report", str(folder), "--no-references"]) == 0
    return folder


def test_final_scores_are_those_of_the_summary(sweep):
    summary = json.loads((sweep / "sweep.json").read_text())["across_seeds"]

    def column(measure, name=None):
        path = sweep / f"report-figures/final-{measure.replace('_', '-')}-by-max-cycles.csv"
        return [float(row[name or measure]) for row in rows(path)]

    assert column("win_rate") == pytest.approx([row["iqm"] for row in summary])
    assert column("win_rate", "low") == pytest.approx([row["iqm_ci"][0] for row in summary])
    for name in "mean_return", "truncation_rate":
        assert column(name) == pytest.approx([row[name] for row in summary])
    assert summary[0]["truncation_rate"] > 0.1 and summary[1]["iqm"] > 0
    assert column("recall_score", "max_cycles") == [3000]  # the other table is not the task's
    assert column("recall_score") == pytest.approx([TASKS[TEN].recall_score(summary[1]["iqm"])])


def test_a_curve_is_the_interquartile_mean_of_its_trials(sweep):
    trials = [row for row in rows(sweep / "results.csv") if row["max_cycles"] == "3000"]
    returns = [[p["mean_return"] for p in read_points(sweep / row["trial"])] for row in trials]
    assert [float(row["mean_return"]) for row in trials] == [each[-1] for each in returns]
    curve = rows(sweep / "report-figures/curve-mean-return.csv")[3:]
    assert [(row["steps"], row["seeds"]) for row in curve] == [
        (steps, "4") for steps in ("0", "256", "512")
    ]
    drawn = [float(row["mean_return"]) for row in curve]
    assert drawn == pytest.approx(trim_mean(returns, 0.25))
    assert drawn != pytest.approx(np.mean(returns, axis=0))
    assert float(curve[-1]["low"]) < drawn[-1] < float(curve[-1]["high"])


def test_the_page_holds_every_figure_and_users_text_stays_text(sweep, ers, tmp_path, monkeypatch):
    copy = shutil.copytree(sweep, tmp_path / "sweep", ignore=shutil.ignore_patterns("report*"))
    summary = json.loads((copy / "sweep.json").read_text())
    for name, point in summary["trials"].items():
        summary["trials"][name] = {"method": f"{NASTY}\0{point['max_cycles']}"}
    (copy / "sweep.json").write_text(json.dumps(summary))
    monkeypatch.setattr(drawing, "MOST_LINES", 1)
    assert ers("report", copy, "--out", tmp_path / "my page.html", "--no-references")[0] == 0
    page = (tmp_path / "my page.html").read_text(encoding="utf-8")
    figures = sorted((tmp_path / "my page-figures").glob("*.svg"))
    assert "<script" not in page and page.count("<svg") == page.count("</svg>")
    assert len(figures) == 9 and "Not every setting fits" in page and "reference:" not in page
    ids = re.findall(r' id="(.*?)"', page)
    assert len(ids) == len(set(ids))
    for figure in figures:
        assert f"my%20page-figures/{figure.name}" in page
        assert "=<script>$\\frac" in "".join(ElementTree.parse(figure).getroot().itertext())
        assert rows(figure.with_suffix(".csv"))[0]["method"].startswith(f"'{NASTY}")


def test_a_sweep_of_the_first_release_is_reported(ers, tmp_path):
    assert ers("report", SAMPLES / "sweep-v1", "--out", tmp_path / "old.html")[0] == 0
    page = (tmp_path / "old.html").read_text(encoding="utf-8")
    assert "(0.000, 0.000)" in page and "[0.000" not in page and "Not finished" not in page
    assert "4 players, 52 cards" in page and "against reflex" in page and "<code>eval_every" in page
    (point,) = rows(tmp_path / "old-figures/curve-training-reward.csv")
    stored = [float(rows(path)[0]["reward"]) for path in SAMPLES.glob("sweep-v1/*/curves.csv")]
    assert float(point["training_reward"]) == pytest.approx(np.mean(stored))


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("sweep.json", '"results"', '"none"', "no trial in"),
        ("sweep.json", '"agent"', '"other"', "sweep.json is damaged: it lacks 'agent'"),
        ("sweep.json", '"version": 1', '"version": 9', "newer version"),
        (
            "trial-2d459db897/games.csv",
            "won",
            "lost",
            "2d459db897 is damaged: it lacks 'won'. Move",
        ),
        ("trial-2d459db897/curves.csv", "reward", "prize", "curves.csv is damaged"),
    ],
)
def test_a_damaged_sweep_is_named_as_such(ers, tmp_path, name, old, new, message):
    path = shutil.copytree(SAMPLES / "sweep-v1", tmp_path / "sweep") / name
    path.write_text(path.read_text().replace(old, new))
    status, _, err = ers("report", tmp_path / "sweep")
    assert status == 2 and message in err and not list(tmp_path.glob("sweep/report*"))


def test_half_a_sweep_says_so_and_shows_every_trial_that_is_in(ers, sweep, tmp_path, no_figures):
    summary = json.loads((sweep / "sweep.json").read_text())
    (tmp_path / "sweep.json").write_text(json.dumps(summary | {"results": []}))  # not summed up yet
    first = next(iter(summary["trials"]))
    shutil.copytree(sweep / first, tmp_path / first)
    assert ers("report", tmp_path)[0] == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Not finished: 1 of 8 trials are in" in page and "Final scores" not in page
    assert "max_cycles=100: 1 of 4 seeds" in page and "max_cycles=3000: 0 of 4 seeds" in page
    assert "1 seed, 512 steps, 40 games" in page


def test_a_run_has_one_table_of_its_opponents_for_each_game(ers, tmp_path, monkeypatch, no_figures):
    monkeypatch.setattr("ers_training.training.BASELINES", ["never"])
    monkeypatch.chdir(tmp_path)
    (tmp_path / "two.toml").write_text("tables = [{num_players = 2}, {num_players = 3}]")
    small = "--steps", 1, "--num-tables", 8, "--n-steps", 4, "--max-cycles", 200, "--eval-games", 2
    assert ers("train", "--config", "two.toml", *small, "--against", "risk", "--out", "r")[0] == 0
    assert ers("report", "r")[0] == 0
    tables = (tmp_path / "r/report.html").read_text(encoding="utf-8").split("<caption>")[1:]
    assert [(table[:9], re.findall(r"table (\d), against (\w+)", table)) for table in tables] == [
        ("2 players", [("1", "never"), ("1", "risk")]),
        ("3 players", [("2", "never"), ("2", "risk")]),
    ]


def test_a_table_of_the_users_among_the_figures_is_left_alone(ers, tmp_path, no_figures):
    words = "report", SAMPLES / "sweep-v1", "--out", tmp_path / "page.html"
    (sheet := tmp_path / "page-figures/curve-training-reward.csv").parent.mkdir()
    sheet.write_text(mine := "opponent,steps,seeds,training_reward,low,high,my remarks\n")
    assert ers(*words)[0] == 2 and sheet.read_text() == mine and not words[-1].exists()
    sheet.write_text("seed,opponent,steps,seeds,training_reward,low,high\n")  # an older report's
    assert ers(*words)[0] == 0 and rows(sheet)[0]["steps"] == "32"
