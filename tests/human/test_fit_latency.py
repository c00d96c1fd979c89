import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.stats import exponnorm

from ers_env import InputError, Options
from ers_env.latency import Latency, parse_latency
from ers_training.reaction_times.fit import fit_ex_gaussian
from ers_training.reaction_times.reading import read_reaction_times
from ers_training.settings import read_toml

SAMPLES = Path(__file__).parents[1] / "samples" / "reaction_times"
TIMES = [414, 535, 412, 362, 437, 465, 382, 457, 575, 469, 441, 597]
SLOW = [*TIMES, 1234, 1020]


def draws(latency, size, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(latency.mu, latency.sigma, size) + rng.exponential(latency.tau, size)


def lines(pattern, times=SLOW):
    """A row for each time, from `{n}`, `{ms}`, `{s}`, and `{comma}` for seconds as in Germany."""
    return "".join(
        pattern.format(n=n, ms=ms, s=ms / 1000, comma=f"{ms / 1000:.3f}".replace(".", ",")) + "\n"
        for n, ms in enumerate(times, 1)
    )


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, **choices):
        path = tmp_path / "times.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_reaction_times(path, **choices)

    return write_and_read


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


@pytest.mark.parametrize(
    ("name", "column", "unit", "skipped"),
    [
        ("psychopy.csv", "key_resp.rt", "s", 2),
        ("jspsych.csv", "rt", "ms", 1),
        ("spreadsheet.csv", "Zeit (s)", "s", 1),
    ],
)
def test_samples(name, column, unit, skipped):
    found = read_reaction_times(SAMPLES / name)
    assert found.ms == pytest.approx(TIMES)
    assert (found.column, found.unit, found.reasons.total()) == (column, unit, skipped)


FORMS = {
    "bare ms": lines("{ms}"),
    "bare seconds": lines("{s}"),
    "bare decimal commas": lines("{comma}"),
    "headed decimal commas": "RT\n" + lines("{comma}"),
    "a comma in the heading": "Reaction time, s\n" + lines("{comma}"),
    "quoted decimal commas": "trial,rt\n" + lines('{n},"{comma}"'),
    "numbered, no header": lines("{n},{ms}"),
    "numbered": "trial,time\n" + lines("{n},{ms}"),
    "codes": "correct,rt\n" + lines("1,{ms}"),
    "semicolons, no header": lines("{n};{comma}"),
    "semicolons within cells": "keys,rt\n" + lines("f;j,{ms}"),
    "tabs": "trial\tRT (ms)\n" + lines("{n}\t{ms}"),
    "excel's hint": "sep=;\ntrial;rt\n" + lines("{n};{ms}"),
    "titles": "Reaction time study\nAge,31\nSession,2\n\ntrial,rt\n" + lines("{n},{ms}"),
    "a title, no header": "Reaction time study\n" + lines("{n},{ms}"),
    "misses": "NA\n" + lines("{ms}\n\nslow\n-1\n0\nNaN"),
    "a repeated header": "n,rt\n"
    + lines("{n},{ms}", SLOW[:3])
    + "n,rt\n"
    + lines("0,{ms}", SLOW[3:]),
    "thousands by commas": "rt\n" + lines("{ms:,}"),
    "thousands by points": "rt\n" + lines("{ms:,}").replace(",", "."),
    "thousands and decimals": "rt\n" + lines("{ms:,}").replace(",", ".").replace("\n", ",0\n"),
    "units in the cells": lines("{ms} ms"),
    "key presses": "trial,key.rt\n" + lines('{n},"[{s}, 2.5]"'),
    "json": json.dumps([{"rt": ms, "trial_index": 3} for ms in [None, *SLOW]]),
    "utf-16": ("trial\trt\r\n" + lines("{n}\t{comma}\r")).encode("utf-16"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_times(read, form):
    assert read(FORMS[form]).ms == pytest.approx(SLOW)


CODED = lines("0,{ms}", TIMES[:6]) + lines("1,{ms}", TIMES[6:])


@pytest.mark.parametrize(
    ("content", "message", "choices", "first"),
    [
        ("a.rt,b.rt\n" + lines("{ms},{ms}1"), "'a.rt', 'b.rt'", {"column": "B.RT"}, 4141),
        (lines("{ms};{ms}1"), "one of '1', '2'", {"column": "2"}, 4141),
        ("rt,rt\n" + lines("{ms},{ms}1"), "give --column", {"column": "1"}, 414),
        (lines("2{s}"), "median of 20.4.*--unit ms or --unit s", {"unit": "s"}, 20_414),
        ("rt_ms\n" + lines("{s}"), "labelled ms, but", {"unit": "S"}, 414),
        (lines("{s}\n{ms}"), "mix seconds and milliseconds", {"unit": "ms"}, 0.414),
        (CODED, "decimal comma.*two columns", {"column": "2"}, 414),
        (CODED, "decimal comma.*two columns", {"unit": "s"}, 414),
    ],
)
def test_doubt_names_the_choices_and_a_choice_settles_it(read, content, message, choices, first):
    with pytest.raises(InputError, match=message):
        read(content)
    assert read(content, **choices).ms[0] == pytest.approx(first)


@pytest.mark.parametrize(
    ("content", "choices", "message"),
    [
        ("", {}, "no numbers"),
        (b"PK\x03\x04\x14\x00\x00\x00", {}, "not text"),
        (lines("{ms}", TIMES[:4]), {}, "at least 10 times.* has 4"),
        ("age,rt\n" + lines("{ms},"), {}, "'rt'.* has 0"),
        ("trial,time\n" + lines("{n},"), {}, "only count its rows"),
        (lines("{ms}") + "4l2\n", {}, "line 15: '4l2'"),
        (lines("{ms}") + '"412\n' + lines("{ms}"), {}, "line 15: a quotation mark"),
        (lines("{ms} ms\n{s} s"), {}, "mixes ms and s"),
        ("time\n" + lines("{ms}"), {"column": "tme"}, "did you mean 'time'"),
        (lines("{ms}"), {"unit": "s"}, "over the limit"),
        (lines("{ms}"), {"unit": "minutes"}, "allowed: ms, s"),
        ('[{"rt": 412}, {"rt"', {}, "not a whole list"),
    ],
)
def test_refusals(read, content, choices, message):
    with pytest.raises(InputError, match=message):
        read(content, **choices)


PIECES = [*"\n\n,;\t\"'[]{}:.-− \xa0e0٣²", "412", "0,4", "1,234", "1e999", "rt", "ms", "s", "NA"]
junk = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
texts = st.builds(
    lambda form, where, scrap: form[:where] + scrap + form[where:],
    st.sampled_from([form for form in FORMS.values() if isinstance(form, str)]),
    st.integers(0, 120),
    junk,
)
repeated = st.builds(lambda head, row: head + f"\n{row}" * 12, junk, junk)


@settings(
    max_examples=300,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(
    content=texts | repeated | st.binary(),
    column=st.sampled_from([None, None, "2", "rt", "(", ""]),
    unit=st.sampled_from([None, "s", "ms"]),
)
def test_any_file_gives_times_or_a_clear_error(read, content, column, unit):
    try:
        found = read(content, column=column, unit=unit)
    except InputError:
        return
    assert ((found.ms > 0) & (found.ms <= 60_000)).all()
    assert found.reasons.total() >= 0


def test_the_command_prints_a_settings_file_or_json(ers, tmp_path):
    times = draws(Latency(300, 30, 80), 400).round()
    (tmp_path / "times.csv").write_text("trial,rt\n" + lines("{n},{s}", times) + "401,\n")
    expected = fit_ex_gaussian(times)

    status, out, err = ers("fit-latency", tmp_path / "times.csv")
    assert (status, err) == (0, "")
    assert "column 'rt', in s; times used: 400, rows skipped: 1" in out
    (tmp_path / "me.toml").write_text(out)
    assert Options.parse(read_toml(tmp_path / "me.toml")).latency_ms[0] == expected

    printed = json.loads(ers("fit-latency", tmp_path / "times.csv", "--json")[1])
    assert [printed[key] for key in ("mu", "sigma", "tau", "n")] == [*expected, 400]


def test_the_command_warns_of_a_pause_among_the_times(ers, tmp_path):
    (tmp_path / "times.csv").write_text(lines("{ms}", [*TIMES, 9000]))
    status, _, err = ers("fit-latency", tmp_path / "times.csv")
    assert status == 0
    assert "9,000 ms" in err
