"""Why one agent is ahead in a scenario: `ers why`'s experiment, or the command that makes it."""

from collections.abc import Sequence
from dataclasses import replace

from ers_env import Options
from ers_env.parsing import command_line
from ers_training.bench.folder import WHY, BenchFolder
from ers_training.bench.latency import shifted_matches
from ers_training.bench.suite import Scenario, Suite
from ers_training.explain.explanation import explain
from ers_training.explain.situations import HYBRIDS
from ers_training.judge.contest import Contest
from ers_training.judge.match_pool import MatchPool, Players
from ers_training.output.folders import claimed

# The hybrids get this share of the ticks that the two agents played in the suite. A hybrid asks
# both agents at every step, so that takes about twice this share of the time.
SHARE_OF_TICKS = 0.2
FEWEST_DEALS = 10


def explain_pair(
    folder: BenchFolder, pair: Sequence[str], scenario: Scenario, players: Players, pool: MatchPool
) -> None:
    """Save in the folder why these two agents differ in `scenario`, unless it is there already."""
    if folder.explanation(pair, scenario):
        return
    match = folder.suite.scenario_match(pair[0], scenario)
    table = replace(match.table, latency_ms=match.latencies)
    # The scenario was picked for its gap on the suite's deals, which those deals would overstate.
    seed, deals = match.seed + 1, _affordable_deals(folder, pair, scenario)
    rivals = {scenario.against: list(scenario.rivals)}
    contest = Contest(dict(players), list(pair), rivals, table, table, match.latencies, seed, deals)
    with claimed(folder.path / WHY):
        folder.save_explanation(pair, scenario, explain(contest, pool, progress=True))


def _affordable_deals(folder: BenchFolder, pair: Sequence[str], scenario: Scenario) -> int:
    suite = folder.suite
    matches = [suite.scenario_match(agent, each) for agent in pair for each in suite.scenarios]
    matches += [match for agent in pair for match in shifted_matches(folder, agent).values()]
    played = sum(folder[match].games["ticks"].sum() for match in matches)
    here = sum(folder[suite.scenario_match(agent, scenario)].games["ticks"].sum() for agent in pair)
    ticks_a_deal = len(HYBRIDS) * here / (len(pair) * suite.scenario_deals)
    return min(suite.scenario_deals, max(FEWEST_DEALS, int(SHARE_OF_TICKS * played / ticks_a_deal)))


def why_command(a: str, b: str, suite: Suite, scenario: Scenario) -> str:
    """Return the `ers why` command that compares two agents on a scenario's table."""
    match, rivals = suite.scenario_match(a, scenario), scenario.rivals
    table, usual = replace(match.table, latency_ms=match.latencies).as_dict(), Options().as_dict()
    words = ["--against", rivals[0]] if len(set(rivals)) == 1 else ["--seats", *rivals]
    for name, value in table.items():
        if value != usual.get(name):
            if isinstance(value, dict):
                value = [f"{key}={each}" for key, each in value.items()]
            listed = value if isinstance(value, list) else [value]
            words += [f"--{name.replace('_', '-')}", *listed]
    return command_line("ers", "why", a, b, *words)
