"""`ers fit-latency` fits trials and nothing else, and says what it left out."""

import re
import shlex

import numpy as np
import pytest

from ers_env import InputError
from ers_env.latency import parse_latency
from ers_training.reaction_times.reading import read_reaction_times
from human.reaction_files import EXPORTS, NUMBERED, SLOWER, TIMES, lines


@pytest.mark.parametrize(
    ("name", "flags", "column", "n", "latency"),
    [
        ("jspsych_screens.csv", ["--where", "task=go"], "rt", 30, "305.6/21/79.4"),
        (
            "gorilla_zones.csv",
            ["--where", "Zone Type=response_keyboard"],
            "Reaction Time",
            30,
            "297/0/115",
        ),
        (
            "opensesame_timeouts.csv",
            ["--where", "response=space"],
            "response_time",
            30,
            "331.9/34.4/57",
        ),
        ("opensesame_columns.csv", [], "response_time", 30, "350.6/29.9/59.9"),
        ("r_reaction.csv", [], "Reaction", 20, "391.9/58.8/0.2"),
        ("spaces.txt", ["--column", 5], "5", 20, "325.2/20.8/94.3"),
    ],
)
def test_a_programs_export_is_fitted_by_its_trials(fit, name, flags, column, n, latency):
    found = fit(EXPORTS / name, *flags)
    assert (found["column"], found["n"]) == (column, n)
    assert parse_latency(found["latency_ms"]) == pytest.approx(parse_latency(latency), abs=1)


NAMED = "name,rt\n" + lines("Max,{ms}")
FORMS = {
    "a participant called Max": NAMED,
    "a summary in German": "Nr;Zeit (ms)\n" + lines("{n};{ms}") + "Mittelwert;510\nSumme;7137\n",
    "a summary of some trials": NUMBERED + "Mean RT if correct,456\nAccuracy,95%\n",
    "a summary with no label": NUMBERED + ",510\n",
    "a summary on top": NAMED.replace("\n", "\nMean,510\n", 1),
    "a long summary": NUMBERED + lines("figure {side},{onset}", TIMES[:12]),
    "a summary in the second column": "name,trial,rt\n" + lines("Ann,{n},{ms}") + "Ann,SD,205\n",
    "a summary below names": NAMED + "Moyenne,456\nN,14\n",
    "a summary among conditions": "name,side,rt\n" + lines("Ann,{side},{ms}") + "Ann,Mean,510\n",
    "a summary below words": "word,rt\n" + lines("w{n}x,{ms}") + "Mean,510\nMax,1203\n",
    "a summary below bare times": lines("{s}") + "\n0.510\n",
    "a summary below its caption": lines("{ms}") + "Mean\n510\n",
    "a summary of each condition": "side,rt\n" + lines("{side},{ms}") + "\nleft,467.6\nright,552\n",
    "a summary of each block": "side,rt\n"
    + (lines("left,{ms}", TIMES[:7]) + "Mean,429.6\n")
    + (lines("right,{ms}", TIMES[7:]) + "Media,590\n"),
    "titles above a bare unit": "Reaction time test\nAge,31\n\ntrial,ms\n" + lines("{n},{ms}"),
    "titles above names": "Age,31\n\nname,time\n" + lines("Ann,{ms}"),
    "codes beside a bare unit": "correct,ms\n" + lines("1,{ms}"),
    "r's short header": '"onset"\t"rt"\n' + lines('"{n}"\t{onset}\t{ms}'),
    "msec": "rt\n" + lines("{ms} msec"),
    "seconds": lines("{s} seconds"),
    "spaces": "My reaction test\ntrial rt\n" + lines("{n:>3}  {ms:>5}"),
    "spaces and decimals": "trial rt\n" + lines("{n} {ms}.0"),
    "presses with no space": "key.rt\n" + lines('"[{s},2.77]"'),
    "a clock beside the times": "start,time\n" + lines("{onset},{ms}"),
    "conditions under trial_type": "trial_type,response_time\n" + lines("{side},{s}"),
    "a gap in the first trial": "rt,previous\n414,\n" + lines("{ms},left", TIMES[1:]),
    "a name mistyped in the first trial": NAMED.replace("Max", "max", 1),
    "an odd key in the last trial": "n,key,rt\n" + lines("{n},f,{ms}", TIMES[:-1]) + "14,g,388\n",
    "a race lost by a slow hand": "rt_ms,won\n" + lines("{ms},1").replace("1203,1", "1203,0"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_trials(save, form):
    assert read_reaction_times(save(FORMS[form])).ms == pytest.approx(TIMES)


def test_people_and_conditions_are_all_trials(save):
    path = save("name,side,rt\n" + lines("Anna,{side},{ms}") + lines("Max,{side},{ms}", SLOWER))
    assert list(read_reaction_times(path).ms) == TIMES + SLOWER
    hasty = "".join(f"1,{ms}\n1,{ms + 1}\n0,{ms // 3}\n" for ms in TIMES)
    assert len(read_reaction_times(save("correct,rt\n" + hasty)).ms) == 42
    path = save("trial_type,task,rt\n" + lines("html-keyboard-response,{side},{ms}", TIMES * 2))
    assert list(read_reaction_times(path).ms) == TIMES * 2


def test_ordinary_trials_are_never_taken_for_anything_else(save):
    rng = np.random.default_rng(0)
    for count in rng.integers(10, 60, 60):
        times = (rng.normal(330, 40, count) + rng.exponential(100, count)).round()
        keys = rng.choice(list("fjg"), count, p=[0.5, 0.45, 0.05])
        rows = [f"Ann,{key},w{rng.integers(40)}x,{ms}" for key, ms in zip(keys, times, strict=True)]
        found = read_reaction_times(save("\n".join(["name,key,word,rt", *rows])))
        assert list(found.ms) == list(times)


KINDS = {
    "one time-out": "response,response_go,response_time_go\n"
    + lines("None,f,{ms}")
    + "None,None,1504\n",
    "time-outs among two keys": "key,rt\n" + lines("{side},{ms}") + "None,1250\nNone,1251\n",
    "a timer as fast as the trials": "sender,rt\n" + lines("cross,450.{n}\ntarget,{ms}"),
    "trials within sequences": "sender,rt\n"
    + "".join(f"target,{ms}\nsequence,{ms + 500}\n" for ms in TIMES),
    "a rating after each trial": "type,rt\n"
    + "".join(f"go,{ms}\nrate,{450 + 70 * n}\n" for n, ms in enumerate(TIMES)),
    "a practice block": "block,rt\n" + lines("0,{ms}", range(600, 720, 20)) + lines("1,{ms}"),
    "an empty column": "type,duration,response_time\n" + lines("cue,0.2,n/a\nanswer,{s},n/a"),
    "an empty column alone": "duration,response_time\n" + lines("{s},n/a"),
    "screens with no task": "rt,stimulus,correct\n1480,Hello,\n900,Ready,\n"
    + lines("{ms},go,true")
    + "1700,Bye,\n",
    "far slower rows": "n,it's,rt\n1,read,1500\n2,read,1700\n" + lines("1{n:02},a $b,{ms}"),
    "a timer's rows": "status,rt\n" + lines("1,{ms}", TIMES) + "3,1300\n3,1301\n3,1300\n",
    "two columns": "task,trial_type,rt\n"
    + lines("a,html-keyboard-response,{ms}")
    + "a,instructions,900\nb,html-keyboard-response,800\n",
}


@pytest.mark.parametrize("kind", KINDS)
def test_several_kinds_are_listed_with_flags_that_work(ers, fit, save, kind, monkeypatch):
    monkeypatch.setattr("ers_training.reaction_times.kinds.command_line", lambda *w: shlex.join(w))
    path = save(KINDS[kind])
    status, out, err = ers("fit-latency", path)
    assert (status, out) == (2, "")
    flags = re.search(r":\n +14 with a median of +449 ms: +(.*)", err)[1]
    assert fit(path, *shlex.split(flags))["latency_ms"] == "361.9/0/147.9"


def draws(count, mu=350):
    rng = np.random.default_rng(mu)
    return (rng.normal(mu, 45, count) + rng.exponential(80, count)).round()


def offers(err):
    return [shlex.split(line.partition("ms:")[2]) for line in err.splitlines() if "ms:" in line]


def test_one_short_question_offers_the_best_columns_and_any_answer_ends_it(ers, fit, save):
    """Here a time-out leaves the mouse anywhere, and most time-outs follow the letter R."""
    rows = [f"{'R' if n % 15 == 0 else 'P'},{n % 2},1,{ms}" for n, ms in enumerate(draws(170))]
    rows += [f"{'R' if n > 5 else 'P'},at {n % 18},0,{1450 + n % 4}" for n in range(30)]
    path = save(
        "letter,mouse,responded,rt\n" + "\n".join(np.random.default_rng(0).permutation(rows))
    )
    status, _, err = ers("fit-latency", path)
    assert status == 2 and len(offers(err)) <= 7 and offers(err)[0] == ["--where", "responded=1"]
    assert ["--where", "letter=P", "--where", "responded=1"] in offers(err)
    assert [fit(path, *flags)["remarks"] for flags in offers(err)[:2]] == [[], []]


def test_after_a_where_it_stops_only_for_a_timer_and_names_what_else_stands_apart(ers, fit, save):
    answers = lines("Ann,answer,{ms}", draws(120)) + lines("Bo,answer,{ms}", draws(15, 600))
    path = save("name,zone,rt\n" + answers + lines("Ann,cross,{ms}", [1000, 1001, 1002] * 4))
    found = fit(path, "--where", "zone=answer")
    assert found["n"] == 135 and "15 times stand apart" in found["remarks"][0]
    assert (
        "add --where name=Ann\nlatency_ms" in ers("fit-latency", path, "--where", "zone=answer")[1]
    )
    for condition in "name=Ann", "zone!=other":
        status, _, err = ers("fit-latency", path, "--where", condition)
        assert status == 2 and offers(err)[0] == ["--where", "zone=answer"]


BLOCKS = "block,name,rt\n" + "".join(
    lines(f"{block},{name},{{ms}}") for block in (1, 2, 3) for name in ("Ann", "Bo")
)


@pytest.mark.parametrize(
    ("where", "blocks"),
    [
        (["block=1"], 2),
        (["block!=1"], 4),
        (["block=1.0", "block=3"], 4),
        (["block!=1", "block!=2", "Name = ann"], 1),
        (["2==Bo"], 3),
    ],
)
def test_where_keeps_the_rows_that_it_names(save, where, blocks):
    found = read_reaction_times(save(BLOCKS), where=where)
    assert list(found.ms) == TIMES * blocks
    assert found.reasons == {"left out by --where": 14 * (6 - blocks)}


def test_where_settles_a_doubt_and_a_mistyped_value_is_noticed():
    path = EXPORTS / "opensesame_timeouts.csv"
    assert len(read_reaction_times(path, where=["response=*"]).ms) == 34
    with pytest.warns(UserWarning, match="no row .* has 'spcae'"):
        read_reaction_times(path, where=["response!=spcae"])


@pytest.mark.parametrize(
    ("content", "choices", "message"),
    [
        (NUMBERED.replace("1203", "1,203"), {}, "line 14 is wider than the header"),
        ("n,rt,note\n" + lines("{n},{ms:,},"), {}, "line 14 is wider than the header"),
        (lines("Ann,{ms:,}"), {}, "line 13 is wider than most rows"),
        ("trial,rt\n" + lines("{n},0,{ms}"), {}, "line 2 is wider than the header"),
        ("rt\n" + lines("{ms}\n{ms}\n{ms}"), {}, "only repeats 14 values in 42 rows"),
        (lines("{ms}", TIMES + [5120] * 15), {}, "repeats 5120 ms in 15 of 29 rows"),
        ("rt\n" + "500\n1000\n1500\n" * 9, {}, "only repeats 3 values"),
        ("\t*** LogFrame Start ***\n\tProbe.RT: 390\n", {}, "E-Prime log: export it as a table"),
        (lines("rt={ms}"), {}, "no cell .* is a number by itself"),
        ('{"trials": [\n{"rt": 412\n}]}', {}, "list of trials"),
        (NAMED, {"where": ["name"]}, "COLUMN=VALUE or COLUMN!=VALUE"),
        (NAMED, {"where": ["nam=Max"]}, "did you mean 'name'"),
        (NAMED, {"where": ["name=Bo"]}, "has 'Bo' in column 'name', which holds 'Max'"),
        (NAMED, {"where": ["name!=Max"]}, "--where leaves no row"),
    ],
)
def test_rows_that_cannot_be_trials_are_refused_with_the_cause(save, content, choices, message):
    with pytest.raises(InputError, match=message):
        read_reaction_times(save(content), **choices)


@pytest.mark.parametrize(
    ("column", "message"),
    [(None, "'Hello.RT' only repeats one value.*'Probe.RT' has 8"), ("Hello.RT", "one value")],
)
def test_a_screens_time_copied_down_is_refused(column, message):
    with pytest.raises(InputError, match=message):
        read_reaction_times(EXPORTS / "eprime_constant_auto.txt", column=column)


def test_sorted_times_of_a_coarse_clock_are_no_copies(save):
    rng = np.random.default_rng(0)
    times = np.sort((rng.normal(330, 40, 400) + rng.exponential(80, 400)) // 17 * 17)
    assert list(read_reaction_times(save(lines("{ms}", times))).ms) == list(times)


def test_skipped_rows_are_counted_by_reason(ers, fit, save):
    path = save(NUMBERED + "15,NA\n16,\n17,-1\n18,70000\n\nMean,510\n")
    assert fit(path)["skipped_by_reason"] == {
        "no time": 2,
        "a time of 0 or less": 1,
        "a time over 60 s": 1,
        "empty": 1,
        "a summary, or unlike the trials": 1,
    }
    assert "rows skipped: 6\n#   2 skipped: no time\n" in ers("fit-latency", path)[1]
