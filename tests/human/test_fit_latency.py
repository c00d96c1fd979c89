"""The fit, and what `ers fit-latency` prints, warns of and draws."""

import tomllib

import numpy as np
import pytest
from scipy.stats import exponnorm

from ers_agents import load_agent
from ers_env import Options
from ers_env.latency import Latency, parse_latency
from ers_training.reaction_times.fit import fit_ex_gaussian
from ers_training.reaction_times.reading import read_reaction_times
from ers_training.settings import read_settings, read_toml
from human.reaction_files import NUMBERED, SLOWER, TIMES, lines


def draws(latency, size, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(latency.mu, latency.sigma, size) + rng.exponential(latency.tau, size)


@pytest.mark.parametrize("truth", [Latency(380, 54, 66), Latency(200, 10, 150)])
def test_the_fit_recovers_the_latency_behind_the_times(truth):
    assert fit_ex_gaussian(draws(truth, 5000)) == pytest.approx(truth, abs=6)


@pytest.mark.parametrize("seed", range(3))
def test_the_fit_is_as_likely_as_scipys_own(seed):
    times = draws(Latency(380, 54, 66), 150, seed)
    mu, sigma, tau = fit_ex_gaussian(times)
    theirs = exponnorm.logpdf(times, *exponnorm.fit(times)).sum()
    assert exponnorm.logpdf(times, tau / sigma, mu, sigma).sum() > theirs - 0.001


@pytest.mark.parametrize("times", [[300] * 10, [0] * 9 + [60_000], [100] + [900] * 9, range(10)])
def test_odd_times_still_give_a_latency_that_a_table_takes(times):
    latency = fit_ex_gaussian(times)
    assert parse_latency(str(latency)) == latency
    assert latency.mu + latency.tau == pytest.approx(np.mean(times), rel=0.02)


def test_the_command_prints_a_settings_file_or_json(ers, fit, save):
    times = draws(Latency(300, 30, 80), 400).round()
    path = save("trial,rt\n" + lines("{n},{s}", times) + "401,\n")
    expected = fit_ex_gaussian(times)

    status, out, err = ers("fit-latency", path)
    assert (status, err) == (0, "")
    assert "column 'rt', in s; times used: 400, rows skipped: 1" in out
    assert Options.parse(read_toml(save(out, "me.toml"))).latency_ms[0] == expected

    printed = fit(path)
    assert [printed[key] for key in ("mu", "sigma", "tau", "n")] == [*expected, 400]


def test_several_files_are_fitted_together_and_each_once(fit, save, tmp_path):
    first = save("name,rt\n" + lines("Ann,{ms}", TIMES[:7]) + "Mean,430\n", "a.csv")
    save("name,rt\n" + lines("Ann,{s}", TIMES[7:]), "b.csv")
    other = save("name,latency\n" + lines("Max,{ms}", SLOWER), "c.txt")
    found = fit(tmp_path / "*.csv", first, other)
    assert (found["n"], found["tau"], found["skipped"]) == (28, 247.9, 1)
    assert (found["column"], found["unit"]) == ("rt, latency", "ms, s")


@pytest.mark.parametrize(
    ("extra", "warning"),
    [
        ([], ""),
        (range(900, 960), "give --measured"),
        ([9000], "9,000 ms"),  # a pause
        ([1504, 1505, 1504], "3 times lie at 1,505 ms"),
    ],
)
def test_times_that_the_fit_does_not_suit_get_a_warning(ers, save, extra, warning):
    rng = np.random.default_rng(0)
    times = (rng.normal(330, 40, 200) + rng.exponential(80, 200)) // 17 * 17
    status, _, err = ers("fit-latency", save(lines("{ms}", [*times, *extra])))
    assert status == 0 and (warning in err if warning else not err)


def test_a_plot_replaces_only_a_picture(ers, save, tmp_path):
    times, plot = save(NUMBERED), tmp_path / "fit.svg"
    plot.write_text("<svg/>")
    assert ers("fit-latency", times, "--plot", plot)[0] == 0
    assert "14 measured times" in plot.read_text() and "361.9/0/147.9" in plot.read_text()
    for kept in times, save("notes", "notes.png"), save("%PDF-1.7 a paper", "paper.pdf"):
        before = kept.read_text()
        assert ers("fit-latency", times, "--plot", kept)[0] == 2
        assert kept.read_text() == before


def test_measured_times_keep_both_their_peaks(ers, save, tmp_path):
    rng = np.random.default_rng(0)
    times = np.concatenate([rng.normal(300, 15, 150), rng.normal(700, 15, 50)]).round()
    path = save(lines("{ms}", rng.permutation(times)))
    status, out, err = ers("fit-latency", path, "--measured", "--plot", tmp_path / "fit.png")
    assert (status, err) == (0, "")
    latency = parse_latency(tomllib.loads(out)["latency_ms"])
    assert latency.cdf([250, 400, 600, 800]) == pytest.approx([0, 0.75, 0.75, 1], abs=0.015)


DRILL = "trial,stimulus,slapped,rt_ms\n" + lines("{n},pattern,1,{ms}")
ERRORS = "15,pattern,0,\n16,pattern,1,\n17,near_miss,1,\n18,other,1,\n" + "19,near_miss,0,\n" * 3


def test_a_drills_last_time_is_no_summary_though_it_is_the_mean(save):
    path = save(DRILL + "15,other,0,\n16,pattern,1,510\n")
    assert list(read_reaction_times(path).ms) == [*TIMES, 510]


def test_the_drills_errors_become_the_rival_of_a_training_run(ers, fit, save):
    assert fit(save(DRILL))["against"] == "sloppy:miss=0"
    out = ers("fit-latency", save(DRILL + ERRORS))[1]
    assert "patterns missed: 1 of 16" in out and "which sloppy never does: 1" in out
    settings = read_settings(save(out, "me.toml"))
    [rival] = settings.training["against"]
    assert load_agent(rival).parameters() == (0.062, 0.25)
    assert settings.tables == [{"latency_ms": "361.9/0/147.9"}]
