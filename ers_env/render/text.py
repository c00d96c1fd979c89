"""A snapshot as a few lines of ASCII."""

from ers_env.engine.snapshot import Snapshot


def render_text(snapshot: Snapshot) -> str:
    pile = " ".join(snapshot["pile"]) or "empty"
    notes = [f"{len(snapshot['burnt'])} burnt"] if snapshot["burnt"] else []
    if challenge := snapshot["challenge"]:
        notes.append(f"challenge by player_{challenge['seat']}, {challenge['chances']} left")
    notes += snapshot["patterns"]
    lines = [
        f"tick {snapshot['tick']} ({snapshot['time_ms'] / 1000:g} s)",
        f"pile: {pile}" + (f"  ({'; '.join(notes)})" if notes else ""),
    ]
    for seat, hand in enumerate(snapshot["hands"]):
        lines.append(f"player_{seat}: {len(hand):2} cards  {_status(snapshot, seat)}".rstrip())
    return "\n".join(lines)


def _status(snapshot: Snapshot, seat: int) -> str:
    moves_next = seat == snapshot["flip_owner"] and not snapshot["over"]
    facts = {
        "wins": seat == snapshot["winner"],
        "collects next" if snapshot["collect_next"] else "flips next": moves_next,
        "hand in flight": snapshot["in_flight"][seat] is not None,
        "locked out": seat in snapshot["locked_out"],
        "out": seat in snapshot["out"],
    }
    return ", ".join(fact for fact, holds in facts.items() if holds)
