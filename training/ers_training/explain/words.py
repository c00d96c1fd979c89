"""An explanation in sentences."""

from ers_training.explain.results import Explanation, Habits, Situation
from ers_training.explain.situations import SITUATIONS
from ers_training.output.terminal import with_interval

MOST_DESCRIBED = 2  # situations; the table has the others


def words(found: Explanation) -> list[str]:
    """Return a paragraph on the difference, and one for each situation that matters most."""
    a, b, (a_rate, b_rate) = found["a"], found["b"], found["win_rates"]
    rates = f"Against {found['against']}, {a} wins {a_rate:.3f} of {found['games']:,} games"
    if not any(each["differ"] for each in found["situations"]):
        return [f"{rates}, and so does {b}: the two never chose differently."]
    difference = with_interval(found["difference"], found["difference_ci"], "+z.3f")
    verdict = f"So {a if a_rate > b_rate else b} is the better, by more than luck."
    if games := found["games_to_tell"]:
        verdict = f"That may be luck: it would take about {games:,} games to tell."
    paragraphs = [f"{rates} and {b} wins {b_rate:.3f}, a difference of {difference}. {verdict}"]

    ranked = sorted(found["situations"], key=lambda each: -abs(each["worth"]))
    sure = [each for each in ranked if not each["worth_ci"][0] <= 0 <= each["worth_ci"][1]]
    paragraphs += [_describe(found, each) for each in sure[:MOST_DESCRIBED]]
    if not sure and ranked[0]["worth"] and not games:
        paragraphs.append(f"{_describe(found, ranked[0])} That worth may be luck.")
    elif not sure:
        paragraphs.append("No situation is sure to make a difference.")
    return paragraphs


def _describe(found: Explanation, situation: Situation) -> str:
    a, b, name, worth = found["a"], found["b"], situation["name"], situation["worth"]
    share = worth / found["difference"] if not found["games_to_tell"] else 0
    opening = f"{a if worth > 0 else b} plays better"
    if share > 0.5:
        opening = f"{'All' if share >= 1 else 'Most'} of the difference arises"
    return (
        f"{opening} {SITUATIONS[name]} ({name}), which is worth "
        f"{with_interval(worth, situation['worth_ci'], '+z.3f')}. "
        f"There {a} {_habits(situation['a'])}. {b} {_habits(situation['b'])}."
    )


def _habits(own: Habits) -> str:
    if (hands := own["hands_per_step"]) is None:
        return "is never in that situation"
    if hands < 0.0005:
        return f"{'almost ' if hands else ''}never sends a hand"
    return (
        f"sends a hand in {hands:.1%} of the steps, on average {own['sent_at_ms']:.0f} ms into the "
        f"gap; {own['won']:.0%} of those hands take the pile and {own['burnt']:.0%} burn a card"
    )
