"""The misses and false slaps in the page's drill, as the parameters of `sloppy`."""

from collections import Counter

from ers_env.parsing import flag, spelling
from ers_training.reaction_times.sheets import Row

CARDS = "pattern", "near_miss", "other"


def tally_slaps(names: list[str], rows: list[Row]) -> Counter[tuple[str, bool]]:
    """Count the drill's cards, by kind and by whether they were slapped. Other files have none."""
    columns = [spelling(name) for name in names]
    if not {"stimulus", "slapped"} <= set(columns):
        return Counter()
    card, slapped = columns.index("stimulus"), columns.index("slapped")
    return Counter(
        (spelling(row.cell(card)), flag(f"slapped, in line {row.line},", row.cell(slapped)))
        for row in rows
        if spelling(row.cell(card)) in CARDS
    )


def sloppiness(slaps: Counter[tuple[str, bool]]) -> dict[str, tuple[int, int]]:
    """Give each parameter that was measured as a count of errors and a count of cards."""
    errors = {"miss": ("pattern", False), "fooled": ("near_miss", True)}
    return {
        name: (slaps[card, wrong], shown)
        for name, (card, wrong) in errors.items()
        if (shown := slaps[card, True] + slaps[card, False])
    }
