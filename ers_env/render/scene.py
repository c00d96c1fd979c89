"""What a picture shows: a snapshot, and the hands that are on their way or on their way back."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ers_env.engine.snapshot import Snapshot

FLIP_MS = 120  # how long a card, already face up, takes to slide to its place
REST_MS = 240  # how long a hand lies on the pile
RETURN_MS = 320
LINGER_MS = 900  # after this long, nothing is left of a landing or a collection


@dataclass
class Hand:
    seat: int
    sent_ms: int
    due_ms: int
    blind: bool
    outcome: str | None = None  # what its landing did, or "withdrawn"
    stop_ms: float = float("inf")

    def reach(self, now_ms: float) -> float:
        """How far the hand has come, from 0 at its seat to 1 on the pile, at an even speed."""
        flown_ms, flight_ms = min(now_ms, self.stop_ms) - self.sent_ms, self.due_ms - self.sent_ms
        reached = min(1, flown_ms / flight_ms) if flight_ms else 1
        return reached * (1 - eased(now_ms - self.stop_ms - REST_MS, RETURN_MS))


class Scene:
    """Follows a game's snapshots, and keeps the motions that are too brief to show in one."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._begin(snapshot)

    def advance(self, snapshot: Snapshot) -> None:
        """Show `snapshot`. If it is not of the next tick, the past is forgotten."""
        if (snapshot["seed"], snapshot["tick"] - 1) == (self.snapshot["seed"], self.tick):
            self._show(snapshot)
        elif snapshot != self.snapshot:
            self._begin(snapshot)

    def foresee(self, snapshot: Snapshot) -> None:
        """Take in the next snapshot's hands, so that they can be drawn moving between two ticks."""
        events = snapshot["events"]
        ended = [event for event in events if event["kind"] in ("landed", "withdrawn")]
        just_sent = {event["seat"] for event in events if event["kind"] == "sent"}
        for seat, flight in enumerate(snapshot["in_flight"]):
            if flight:
                self._hand({**flight, "seat": seat}, flight["blind"])
        last_ms = snapshot["time_ms"]
        for event in ended:
            # A hand that leaves and lands in one tick meets the card that its seat saw.
            hand = self._hand(event, event["blind"] and event["seat"] not in just_sent)
            hand.outcome = event.get("outcome", "withdrawn")
            hand.stop_ms = min(hand.due_ms, last_ms)
            if hand.outcome == "won":
                last_ms = hand.due_ms

    def expect(self, seat: int, due_ms: int) -> None:
        """Show a hand on the pile at once, though the tick that judges it has yet to run."""
        if seat not in self.snapshot["locked_out"] + self.snapshot["out"]:
            told = {"seat": seat, "sent_ms": self.snapshot["time_ms"], "due_ms": due_ms}
            self._hand(told, blind=False).stop_ms = due_ms

    @property
    def tick(self) -> int:
        return self.snapshot["tick"]

    def is_moving(self, now_ms: float) -> bool:
        """Whether anything other than a hand in flight is moving."""
        taken = self.snapshot["last_collection"]
        stops = [hand.stop_ms for hand in self.hands.values()]
        if taken:
            stops.append(taken["time_ms"])
        lingering = any(0 <= now_ms - stop_ms <= LINGER_MS for stop_ms in stops)
        return lingering or now_ms - self.flipped_ms <= FLIP_MS

    def _begin(self, snapshot: Snapshot) -> None:
        self.hands: dict[tuple[int, int], Hand] = {}
        self.flipper, self.flipped_ms = 0, -float("inf")
        self.winning_hand: Hand | None = None  # the hand that took the last pile
        self._show(snapshot)

    def _show(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.foresee(snapshot)
        taken = snapshot["last_collection"]
        for event in snapshot["events"]:
            if event["kind"] == "flipped":
                self.flipper, self.flipped_ms = event["seat"], snapshot["time_ms"]
            elif event["kind"] == "collected" and taken and not taken["patterns"]:
                self.winning_hand = None
            elif event.get("outcome") == "won":
                self.winning_hand = self.hands[event["seat"], event["sent_ms"]]
        since_ms = snapshot["time_ms"] - LINGER_MS
        self.hands = {key: hand for key, hand in self.hands.items() if hand.stop_ms >= since_ms}

    def _hand(self, told: dict[str, Any], blind: bool) -> Hand:
        seat, sent_ms = told["seat"], told["sent_ms"]
        return self.hands.setdefault((seat, sent_ms), Hand(seat, sent_ms, told["due_ms"], blind))


class Playback:
    """A game's snapshots, from the deal on, as a scene that moves forward to any moment."""

    def __init__(self, snapshots: Iterable[Snapshot]) -> None:
        self._snapshots = iter(snapshots)
        self.scene = Scene(next(self._snapshots))
        self._look_ahead()

    def seek(self, now_ms: float) -> Scene:
        while self._next and self._next["time_ms"] <= now_ms:
            self.scene.advance(self._next)
            self._look_ahead()
        return self.scene

    def _look_ahead(self) -> None:
        self._next = next(self._snapshots, None)
        self.next_ms = self._next["time_ms"] if self._next else None  # None after the last tick
        if self._next:
            self.scene.foresee(self._next)


def eased(elapsed_ms: float, duration_ms: float) -> float:
    """A motion's progress from 0 to 1, gentle at both ends."""
    share = min(1, max(0, elapsed_ms / duration_ms))
    return share * share * (3 - 2 * share)
