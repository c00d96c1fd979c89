"""A snapshot's facts in words, for pictures and for the terminal."""

import unicodedata
from collections.abc import Sequence

from ers_env.engine.snapshot import Collection, Snapshot


def printable(text: str) -> str:
    """A user's text on one line, without control codes."""
    return "".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", text))


def counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"


def clock(ms: float) -> str:
    minutes, seconds = divmod(int(ms // 1000), 60)
    return f"{minutes}:{seconds:02}"


def pattern_names(patterns: Sequence[str]) -> str:
    return " + ".join(patterns).replace("_", " ")


def standing(snapshot: Snapshot, names: Sequence[str]) -> tuple[str, str]:
    """A heading and the seats that it names: the winner, or else those with the most cards."""
    if snapshot["winner"] is not None:
        return "Winner", names[snapshot["winner"]]
    counts = [len(hand) for hand in snapshot["hands"]]
    leaders = [name for name, count in zip(names, counts, strict=True) if count == max(counts)]
    return f"Most cards ({max(counts)})", ", ".join(leaders)


def how_taken(taken: Collection, blind: bool) -> str:
    """How the last pile was won, to follow its winner's name."""
    took = f"took {counted(taken['cards'], 'card')}"
    if not taken["patterns"]:
        return f"{took} without a slap"
    margin = taken["margin_ms"]
    race = {None: "unopposed", 0: "by lot"}.get(margin, f"by {margin} ms")
    return f"{took}: {pattern_names(taken['patterns'])}, {'slapped blind, ' * blind}{race}"
