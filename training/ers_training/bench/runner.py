"""Plays those of a suite's matches that a folder still lacks."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from pathlib import Path

from ers_agents import load_agent
from ers_env import Policy
from ers_env.layout import parse_level
from ers_env.parsing import spelling
from ers_env.policy import policy_names
from ers_training.bench.fingerprint import fingerprint
from ers_training.bench.folder import ROWS, BenchFolder, Identity
from ers_training.bench.latency import shifted_matches
from ers_training.bench.results import Summary
from ers_training.bench.spreadsheets import write_spreadsheets
from ers_training.bench.suite import Match, Suite
from ers_training.bench.summary import summarise
from ers_training.folders import claimed
from ers_training.matches import Fixture, play
from ers_training.output import progress_bar

MOST_AT_ONCE = 48  # matches in one pool of tables: the most that a stop can lose


def run_bench(agents: Sequence[str], out: Path, suite: Suite) -> Summary:
    """Enter `agents` in the folder `out`. The `results` are theirs alone."""
    registered = {spelling(name): name for name in policy_names()}
    typed = [registered.get(spelling(agent), agent) for agent in agents]
    names = list(dict.fromkeys(map(_printable, typed)))
    policies, players = {}, {}
    for agent in dict.fromkeys([*typed, *suite.players]):
        policies[_printable(agent)] = policy = load_agent(agent)
        digest = fingerprint(agent, policy)  # first, as its trial games name a broken policy
        track = parse_level(getattr(policy, "observation", "memory"))
        players[_printable(agent)] = Identity(track, digest)
    field = dict.fromkeys([*names, *suite.baselines])
    with claimed(out):
        folder = BenchFolder.for_suite(out, suite)
        folder.enter(names, players)
        with claimed(out / ROWS):
            duels = (suite.duel(*pair) for pair in combinations(field, 2))
            _play("round robin", duels, policies, folder)
            for name in names:
                scenarios = [suite.scenario_match(name, each) for each in suite.scenarios]
                _play(name, [*scenarios, *shifted_matches(folder, name).values()], policies, folder)
                _play(f"{name}, handicap", shifted_matches(folder, name).values(), policies, folder)
        summary = summarise(folder)
        write_spreadsheets(folder, summary)
    summary["results"] = [row for row in summary["results"] if row["agent"] in names]
    return summary


def _printable(agent: str) -> str:
    return agent.encode(errors="backslashreplace").decode()  # a path need not be UTF-8


def _play(
    label: str, matches: Iterable[Match], policies: Mapping[str, Policy], folder: BenchFolder
) -> None:
    """Matches on one table share a pool, which waits for the longest games only once."""
    matches = list(matches)
    pools = defaultdict(list)
    for match in matches:
        if match not in folder:
            pools[repr(match.table), match.deals].append(match)
    if not pools:
        return
    done = sum(match.games for match in matches if match in folder)
    with progress_bar(label, sum(match.games for match in matches), done) as advance:
        for pool in pools.values():
            for start in range(0, len(pool), MOST_AT_ONCE):
                batch = pool[start : start + MOST_AT_ONCE]
                fixtures = [Fixture([policies[n] for n in m.seats], m.latencies) for m in batch]
                played = play(fixtures, batch[0].table, batch[0].games, batch[0].seed, advance)
                for match, rows in zip(batch, played, strict=True):
                    folder.save(match, rows)
