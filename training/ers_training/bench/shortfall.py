"""Where an agent loses most against the best reference, and why."""

from collections.abc import Sequence

import numpy as np

from ers_training.bench.references import DIGITS
from ers_training.bench.results import Outcome, Performance, Profile, Shortfall

_EVIDENCE = {
    "late_hands": "it slapped and lost the race on {:.0f}% of patterns, against {:.0f}%",
    "missed_patterns": "it did not slap {:.0f}% of patterns, against {:.0f}%",
    "burnt_cards": "it burnt {:.1f} cards for each 100 that it saw flipped, against {:.1f}",
}


def losses(games: np.ndarray) -> dict[str, float]:
    """About what share of the flipped cards the agent lost in each way.

    Nearly every card ends in a pile that someone slaps, so a share of the patterns is roughly that
    share of the cards. That puts burns on the same scale.
    """

    def total(*names: str) -> int:
        return sum(int(games[name].sum()) for name in names)

    patterns = max(total("hits", "misses"), 1)
    cards = max(total("hits", "misses", "false_alarms", "correct_rejections"), 1)
    return {
        "late_hands": (total("hits") - total("slaps_won")) / patterns,
        "missed_patterns": total("misses") / patterns,
        "burnt_cards": total("cards_burnt") / cards,
    }


def best_reference(agent: str, references: Sequence[Profile]) -> Profile | None:
    """The first that is another agent."""
    return next((each for each in references if each["agent"] != agent), None)


def shortfall(own: Performance, references: Sequence[Profile]) -> Shortfall | None:
    if (best := best_reference(own["agent"], references)) is None:
        return None
    agent, reference = own["agent"], best["agent"]
    title = "the best reference" if best is references[0] else "the next best reference"
    pairs = zip(own["scenarios"], best["scenarios"], strict=True)
    ours, theirs = max(pairs, key=lambda pair: pair[1]["score"] - pair[0]["score"])
    if round(ours["score"], DIGITS) >= theirs["score"]:
        words = f"In no scenario is {agent} behind {reference}, {title}."
        return Shortfall(reference=reference, scenario=None, cause=None, words=words)

    cause, why = main_cause(ours, theirs, "It")
    overlap = ours["win_rate_ci"][1] >= theirs["win_rate_ci"][0]
    doubt = f" (in {ours['games']:,} games, that gap may be luck)" if overlap else ""
    words = (
        f"{agent} is furthest behind {reference}, {title}, in the scenario {ours['scenario']}: "
        f"it wins {ours['win_rate']:.0%} of the games there, against {theirs['win_rate']:.0%}"
        f"{doubt}. {why}"
    )
    return Shortfall(reference=reference, scenario=ours["scenario"], cause=cause, words=words)


def main_cause(ours: Outcome, theirs: Outcome, subject: str) -> tuple[str | None, str]:
    """What costs `ours` most, compared with `theirs`, and a sentence that says so."""
    excess = {cause: ours["losses"][cause] - theirs["losses"][cause] for cause in _EVIDENCE}
    cause = max(excess, key=excess.__getitem__)
    if excess[cause] <= 0:
        return None, "Late hands, missed patterns and burnt cards do not explain that."
    evidence = _EVIDENCE[cause].format(100 * ours["losses"][cause], 100 * theirs["losses"][cause])
    return cause, f"{subject} loses most by {cause.replace('_', ' ')}: {evidence}."
