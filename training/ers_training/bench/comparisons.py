"""Which of several agents is better, by how much, and why."""

from collections.abc import Sequence

from ers_training.bench.folder import BenchFolder
from ers_training.bench.results import Comparison, Performance
from ers_training.bench.score import score_difference
from ers_training.bench.shortfall import main_cause
from ers_training.output.terminal import with_interval


def comparisons(folder: BenchFolder, results: Sequence[Performance]) -> list[Comparison]:
    """The first of `results`, which is the best, against each of the others."""
    suite = folder.suite
    wins = [
        [
            folder[suite.scenario_match(result["agent"], each)].games["won"]
            for each in suite.scenarios
        ]
        for result in results
    ]
    return [
        _compare(results[0], other, *score_difference(wins[0], theirs))
        for other, theirs in zip(results[1:], wins[1:], strict=True)
    ]


def _compare(best: Performance, other: Performance, gap: float, ends: list[float]) -> Comparison:
    first, second, by = best["agent"], other["agent"], with_interval(gap, ends, "+z.3f")
    pairs = list(zip(best["scenarios"], other["scenarios"], strict=True))
    leads = [ours["score"] - theirs["score"] for ours, theirs in pairs]
    ahead, behind = sum(lead > 0 for lead in leads), sum(lead < 0 for lead in leads)
    scenario = cause = None
    why = (
        f"The difference in score is {by}. {first} is ahead in {ahead} of the {len(pairs)} "
        f"scenarios, and behind in {behind or 'none'}."
    )
    verdict = f"These games do not tell {first} from {second}."
    if ends[0] > 0:
        verdict, (ours, theirs) = (
            f"{first} is better than {second}.",
            pairs[leads.index(max(leads))],
        )
        scenario, (cause, because) = ours["scenario"], main_cause(theirs, ours, "The weaker one")
        why += (
            f" It leads most in the scenario {scenario}, with {ours['win_rate']:.0%} of the games "
            f"against {theirs['win_rate']:.0%}. {because}"
        )
    if best["track"] != other["track"]:
        why += f" They are on different tracks: {best['track']} and {other['track']}."
    return Comparison(
        agent=first,
        minus=second,
        difference=gap,
        difference_ci=ends,
        scenario=scenario,
        cause=cause,
        verdict=verdict,
        why=why,
    )
