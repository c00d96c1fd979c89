"""Which of several agents is better, by how much, and where."""

from collections.abc import Sequence

from ers_training.bench.explaining import why_command
from ers_training.bench.folder import BenchFolder
from ers_training.bench.references import DIGITS
from ers_training.bench.results import Comparison, Performance, Profile, Shortfall
from ers_training.bench.score import score_difference
from ers_training.bench.suite import Scenario, Suite
from ers_training.output.terminal import with_interval


def comparisons(folder: BenchFolder, results: Sequence[Performance]) -> list[Comparison]:
    """Compare the first of `results`, which is the best, with each of the others."""
    return [_compare(folder, results[0], other) for other in results[1:]]


def differ_most(suite: Suite, first: Performance, second: Performance) -> Scenario:
    """Return the scenario in which two agents' scores lie furthest apart."""
    gaps = [abs(lead) for lead in _leads(first, second)]
    return suite.scenarios[gaps.index(max(gaps))]


def _leads(first: Performance | Profile, second: Performance | Profile) -> list[float]:
    pairs = zip(first["scenarios"], second["scenarios"], strict=True)
    return [round(ours["score"], DIGITS) - round(theirs["score"], DIGITS) for ours, theirs in pairs]


def _compare(folder: BenchFolder, best: Performance, other: Performance) -> Comparison:
    suite, first, second = folder.suite, best["agent"], other["agent"]
    ours, theirs = (
        [folder[suite.scenario_match(agent, each)].games["won"] for each in suite.scenarios]
        for agent in (first, second)
    )
    (gap, ends), leads = score_difference(ours, theirs), _leads(best, other)
    ahead, behind = sum(lead > 0 for lead in leads), sum(lead < 0 for lead in leads)
    place = suite.scenarios.index(scenario := differ_most(suite, best, other))
    why = (
        f"The difference in score is {with_interval(gap, ends, '+z.3f')}. {first} is ahead in "
        f"{ahead} of the {len(leads)} scenarios, and behind in {behind or 'none'}."
    )
    if ahead or behind:
        why += (
            f" They differ most in the scenario {scenario.name}, where it wins "
            f"{ours[place].mean():.0%} of the games and {second} {theirs[place].mean():.0%}."
        )
    if best["track"] != other["track"]:
        why += f" They are on different tracks: {best['track']} and {other['track']}."
    verdict = f"These games do not tell {first} from {second}."
    return Comparison(
        agent=first,
        minus=second,
        difference=gap,
        difference_ci=ends,
        scenario=scenario.name,
        verdict=f"{first} is better than {second}." if ends[0] > 0 else verdict,
        why=why,
        explanation=folder.explanation((first, second), scenario),
        command=why_command(first, second, suite, scenario),
    )


def best_reference(agent: str, references: Sequence[Profile]) -> Profile | None:
    """Return the best of the references, leaving out the agent itself."""
    return next((each for each in references if each["agent"] != agent), None)


def shortfall(own: Performance, suite: Suite, references: Sequence[Profile]) -> Shortfall | None:
    """Find the scenario in which an agent is furthest behind the best reference."""
    if (best := best_reference(own["agent"], references)) is None:
        return None
    agent, reference, leads = own["agent"], best["agent"], _leads(best, own)
    title = "the best reference" if best is references[0] else "the next best reference"
    if max(leads) <= 0:
        words = f"In no scenario is {agent} behind {reference}, {title}."
        return Shortfall(reference=reference, scenario=None, words=words, command=None)

    place = leads.index(max(leads))
    ours, theirs = own["scenarios"][place], best["scenarios"][place]
    scenario = suite.scenarios[place]
    overlap = ours["win_rate_ci"][1] >= theirs["win_rate_ci"][0]
    doubt = f" (in {ours['games']:,} games, that gap may be luck)" if overlap else ""
    words = (
        f"{agent} is furthest behind {reference}, {title}, in the scenario {scenario.name}: it "
        f"wins {ours['win_rate']:.0%} of the games there, against {theirs['win_rate']:.0%}{doubt}."
    )
    command = why_command(reference, agent, suite, scenario)
    return Shortfall(reference=reference, scenario=scenario.name, words=words, command=command)
