"""Rows of several kinds. A program's format may say which are trials; otherwise the user must."""

import re
from collections import defaultdict
from collections.abc import Container

import numpy as np

from ers_env import InputError
from ers_env.parsing import command_line, shown
from ers_training.reaction_times.cells import is_number
from ers_training.reaction_times.fit import MIN_TIMES
from ers_training.reaction_times.sheets import Row

MOST_KINDS = 8  # a column with more labels names stimuli or people
GORILLA_TRIALS = {"zone_type": "response_.*", "response_type": "response", "timed_out": "|0|false"}
OPENSESAME_TRIALS = "(?!(none|timeout)$).*"  # of `response`: it times a time-out too

Groups = dict[tuple[str, ...], list[int]]  # the places of the rows that have these labels


def _plain(names: list[str]) -> list[str]:
    """Headings in one spelling: R turns `Zone Type` into `Zone.Type`."""
    return [re.sub(r"[ .-]", "_", name.lower()) for name in names]


def trial_marks(names: list[str], rows: list[Row], column: int) -> dict[int, re.Pattern[str]]:
    """The columns by which a program marks its trials, and what it writes there for one."""
    headings = _plain(names)
    own_item = re.fullmatch(r"response_time(_.+)", headings[column])
    response = "response" + (own_item[1] if own_item else "")
    known = GORILLA_TRIALS | {response: OPENSESAME_TRIALS}
    marks = {
        index: re.compile(known[heading], re.IGNORECASE | re.DOTALL)
        for index, heading in enumerate(headings)
        if heading in known
    }
    # Another program may use the same heading for something else.
    return {n: mark for n, mark in marks.items() if any(mark.fullmatch(r.cell(n)) for r in rows)}


def is_jspsych(names: list[str], rows: list[Row]) -> bool:
    """Its `trial_type` is a kind of screen. Elsewhere, that heading holds a task's conditions."""
    if "trial_type" not in names:
        return False
    types = (row.cell(names.index("trial_type")) for row in rows)
    return "trial_index" in names or any(kind.endswith("-response") for kind in types)


def refuse_several_kinds(
    names: list[str], rows: list[Row], ms: np.ndarray, settled: Container[int], source: str
) -> None:
    """`ms` has the time of each row. The `settled` columns are not looked at."""
    doubtful = _columns_of_kinds(names, rows, ms, settled)
    if not doubtful:
        return
    # The likeliest trials come first: the most times that differ.
    kinds = sorted(_grouped(rows, doubtful).items(), key=lambda kind: -len(set(ms[kind[1]])))
    lines = [
        f"{len(places):6} with a median of {np.median(ms[places]):6,.0f} ms:  "
        + _flags_for(labels, [other for other, _ in kinds], doubtful, names)
        for labels, places in kinds[: 3 * MOST_KINDS]
    ]
    raise InputError(
        f"the rows of {source} are of {len(kinds)} kinds. Add the flags of those that are trials:\n"
        + "\n".join(lines)
    )


def _columns_of_kinds(
    names: list[str], rows: list[Row], ms: np.ndarray, settled: Container[int]
) -> list[int]:
    """Those in which a program tells its screens apart or, failing that, one in which times do."""
    headings = _plain(names)
    screens = {"task", "trial_type"} if is_jspsych(names, rows) else set()
    if {"zone_type", "response_type"} & set(headings):
        screens |= {"display", "zone_type"}
    by_format, by_times = [], []
    for index in (index for index in range(len(names)) if index not in settled):
        groups = _grouped(rows, [index])
        if len(groups) < 2:
            continue
        # The experimenter fills `task` and `display`, and may put conditions there.
        if headings[index] in screens:
            if headings[index].endswith("_type") or not _are_conditions(groups, ms):
                by_format.append(index)
        elif _one_lies_apart(groups, ms):
            by_times.append((len(groups), index))
    return by_format or [index for _, index in sorted(by_times)[:1]]


def _grouped(rows: list[Row], columns: list[int]) -> Groups:
    groups = defaultdict(list)
    for place, row in enumerate(rows):
        groups[tuple(map(row.cell, columns))].append(place)
    return groups


def _are_conditions(groups: Groups, ms: np.ndarray) -> bool:
    """Whether each label has many times, much like the others' and mixed in with them."""
    medians = [np.median(ms[places]) for places in groups.values()]
    return max(medians) < 1.3 * min(medians) and all(
        label and len(places) >= MIN_TIMES and np.mean(np.diff(places) > 1) > 0.25
        for (label,), places in groups.items()
    )


def _one_lies_apart(groups: Groups, ms: np.ndarray) -> bool:
    """Whether some label's times all lie outside the commonest label's, and are half or twice as
    long, or as steady as a timer's. The conditions of one task overlap, and so do people."""
    usual = ms[max(groups.values(), key=len)]
    if len(groups) > MOST_KINDS or len(usual) < MIN_TIMES:
        return False
    low, middle, high = np.quantile(usual, [0.02, 0.5, 0.98])
    for (label,), places in groups.items():
        times = ms[places]
        if times.min() <= high and times.max() >= low:
            continue
        steady = len(times) >= 3 and np.ptp(times) < 0.02 * times.min()
        # One slow error is no kind of its own, but the screen that opens or closes a file is.
        is_kind = len(times) > 1 or not label or places[0] in (0, len(ms) - 1)
        far = not middle / 2 < np.median(times) < middle * 2
        if steady or (far and is_kind and not is_number(label)):
            return True
    return False


def _flags_for(
    kind: tuple[str, ...], kinds: list[tuple[str, ...]], columns: list[int], names: list[str]
) -> str:
    """The `--where`s that leave this kind alone."""
    words = []
    for place, (index, label) in enumerate(zip(columns, kind, strict=True)):
        if any(other[place] != label for other in kinds):
            kinds = [other for other in kinds if other[place] == label]
            name = names[index]
            usable = names.count(name) == 1 and re.fullmatch(r"\w[^=!]*", name)
            words += ["--where", f"{name if usable else index + 1}={label}"]
    flags = command_line(*words)
    return flags if flags.isprintable() and len(flags) < 200 else f"those with {shown(kind)}"
