"""What a person's key presses were: reactions, blind slaps or mistakes."""

from pathlib import Path
from statistics import median
from typing import NamedTuple

from ers_env.engine.snapshot import Snapshot
from ers_training.human.live_game import PERSON
from ers_training.output.spreadsheets import csv_file
from ers_training.reaction_times.fit import MIN_TIMES, fit_ex_gaussian

FASTEST_MS = 150  # nobody reacts faster, so an earlier press counts as a blind slap
SLOWEST_MS = 1500  # a later press does not answer that card


class Reaction(NamedTuple):
    card_ms: int  # when the card that made the pattern turned
    reaction_ms: int
    won: bool


class Presses:
    """Sorts a person's presses. A reaction is the first press after a pattern, won or not.

    Counting only the races that were won would keep only the fastest reactions.
    """

    def __init__(self) -> None:
        self.reactions: list[Reaction] = []
        self.patterns = self.blind = self.blind_won = self.false = 0
        self.remark = ""  # what the screen says of the latest press
        self._card_ms = -SLOWEST_MS
        self._pattern_ms: int | None = None  # when the latest unanswered pattern appeared

    def note_tick(self, snapshot: Snapshot, press_ms: int | None) -> None:
        """Take in a tick that has run, and when in it the key went down."""
        events = snapshot["events"]
        if press_ms is not None:
            own = [e["outcome"] for e in events if e["kind"] == "landed" and e["seat"] == PERSON]
            self._note_press(press_ms, own[0] if own else None)
        if any(event["kind"] == "flipped" for event in events):
            self._card_ms = snapshot["time_ms"]
            if snapshot["patterns"]:
                self.patterns += 1
                self._pattern_ms = self._card_ms

    def summary(self) -> dict[str, str]:
        """Each figure under its title."""
        times = [reaction.reaction_ms for reaction in self.reactions]
        won = sum(reaction.won for reaction in self.reactions)
        spread = f"median {median(times):g} ms, best {min(times)} ms" if times else "none"
        enough = len(times) >= MIN_TIMES
        fit = f'"{fit_ex_gaussian(times)}"' if enough else f"needs {MIN_TIMES} reactions"
        return {
            "Patterns answered": f"{len(times)} of {self.patterns}; {won} won the pile",
            "Reaction time": spread,
            "Fitted latency_ms": fit,
            "Blind slaps": f"{self.blind}; {self.blind_won} won the pile",
            "Other false slaps": str(self.false),
        }

    def save_times(self, path: Path) -> None:
        with csv_file(path, ("rt_ms", "won", "card_at_ms")) as write:
            for card_ms, reaction_ms, won in self.reactions:
                write((reaction_ms, won, card_ms))

    def _note_press(self, press_ms: int, outcome: str | None) -> None:
        won, pattern_ms = outcome == "won", self._pattern_ms
        if pattern_ms is not None and FASTEST_MS <= press_ms - pattern_ms <= SLOWEST_MS:
            self.reactions.append(Reaction(pattern_ms, press_ms - pattern_ms, won))
            self.remark = f"{press_ms - pattern_ms} ms" + ("" if won else ", too late")
        elif press_ms - self._card_ms < FASTEST_MS:
            self.blind += 1
            self.blind_won += won
            self.remark = f"blind, {press_ms - self._card_ms} ms"
        else:
            self.false += outcome == "false"
            self.remark = {"won": "slap!", "false": "false slap"}.get(outcome or "", "")
        self._pattern_ms = None
