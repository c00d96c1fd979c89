"""`ers fit-latency` finds the column, the unit and the numbers, however a file writes them."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ers_env import InputError
from ers_training.reaction_times.reading import read_reaction_times
from human import reaction_files
from human.reaction_files import EXPORTS, TIMES

SLOW = [*TIMES[:12], 1234, 1020]  # whose thousands can be taken for decimals


def lines(pattern, times=SLOW):
    return reaction_files.lines(pattern, times)


@pytest.mark.parametrize(
    ("name", "column", "unit", "skipped"),
    [
        ("psychopy.csv", "key_resp.rt", "s", 2),
        ("jspsych.csv", "rt", "ms", 1),
        ("spreadsheet.csv", "Zeit (s)", "s", 1),
    ],
)
@pytest.mark.filterwarnings("ignore:.*is not Unicode")
def test_a_programs_export_gives_its_column_and_unit(name, column, unit, skipped):
    found = read_reaction_times(EXPORTS / name)
    assert found.ms == pytest.approx(TIMES[:12])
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
def test_every_form_gives_the_same_times(save, form):
    assert read_reaction_times(save(FORMS[form])).ms == pytest.approx(SLOW)


CODED = lines("0,{ms}", TIMES[:6]) + lines("1,{ms}", TIMES[6:12])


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
def test_doubt_names_the_choices_and_a_choice_settles_it(save, content, message, choices, first):
    with pytest.raises(InputError, match=message):
        read_reaction_times(save(content))
    assert read_reaction_times(save(content), **choices).ms[0] == pytest.approx(first)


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
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(save, content, choices, message):
    with pytest.raises(InputError, match=message):
        read_reaction_times(save(content), **choices)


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
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(
    content=texts | repeated | st.binary(),
    column=st.sampled_from([None, None, "2", "rt", "(", ""]),
    unit=st.sampled_from([None, "s", "ms"]),
)
@pytest.mark.filterwarnings("ignore:.*is not Unicode")
def test_any_file_gives_times_or_a_clear_error(save, content, column, unit):
    try:
        found = read_reaction_times(save(content), column=column, unit=unit)
    except InputError:
        return
    assert ((found.ms > 0) & (found.ms <= 60_000)).all()
