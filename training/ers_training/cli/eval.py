"""`ers eval`."""

import argparse
from functools import partial
from itertools import starmap
from pathlib import Path

from ers_env import Options
from ers_env.envs.tasks import task_of
from ers_training import evaluate
from ers_training.cli.contest import add_contest_flags, run_contest
from ers_training.cli.flags import AGENT_HELP
from ers_training.judge.across_seeds import HEADING, Summary
from ers_training.judge.comparisons import AcrossSeeds, Difference
from ers_training.judge.evaluation import Evaluation
from ers_training.judge.tallies import Figures, PlayerFigures
from ers_training.output.terminal import fixed, print_json, print_table, with_interval


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agents", nargs="+", metavar="AGENT", help=AGENT_HELP)
    parser.add_argument("--as-seeds", action="store_true", help="the agents are one method's seeds")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="on a task, draw the foresight")
    parser.add_argument("--games-out", type=Path, metavar="FILE.csv", help="a row for each game")
    parser.add_argument("--events", type=Path, metavar="FILE.csv", help="a row a flip and a hand")
    add_contest_flags(parser, "each opponent in turn (default: reflex)")


def run(args: argparse.Namespace) -> None:
    outputs = {"plot": args.plot, "games_out": args.games_out, "events": args.events}
    play = partial(evaluate, as_seeds=args.as_seeds, **outputs)
    (print_json if args.json else print_evaluation)(run_contest(args, args.agents, play))


def print_evaluation(evaluation: Evaluation) -> None:
    results, fair_share = evaluation["results"], 1 / evaluation["options"]["num_players"]
    print_table(
        ["agent", "against", "games", "win rate [95%]", "fair\nshare", "truncated"],
        (_wins(row, fair_share) for row in results),
        names=2,
    )
    if scored := [row for row in results if "recall_score" in row]:
        header = ["recall score [95%]", "hand ahead\nof patterns", "of other\ncards", "foresight"]
        print_table(["agent", "against", *header], map(_recall, scored), names=2)
    if seated := [(row, each) for row in results for each in row.get("players", ())]:
        print_table(["table of", "player", "win rate [95%]"], starmap(_player, seated), names=2)
    header = ["slap\nshare", "burns\n/100\nflips", "d'", "blind\n/game", "blind\nwon\n/game"]
    header += ["hits\n/game", "misses\n/game", "false\nalarms\n/game"]
    print_table(["agent", "against", *header], map(_slaps, results), names=2)
    if differences := evaluation["differences"]:
        header = ["agent", "minus", "against", "paired difference [95%]"]
        print_table(header, map(_difference, differences), names=3)
    if groups := evaluation["across_seeds"]:
        header = ["seeds", "against", HEADING, *["recall score"] * bool(scored)]
        table = Options.parse(evaluation["options"])
        print_table(header, (_group(row, table) for row in groups), names=2)


def _wins(row: Figures, fair_share: float) -> list[object]:
    win_rate = with_interval(row["win_rate"], row["win_rate_ci"])
    shares = fixed(fair_share), fixed(row["truncation_rate"])
    return [row["agent"], row["against"], row["games"], win_rate, *shares]


def _recall(row: Figures) -> list[str | None]:
    score = with_interval(row["recall_score"], row["recall_score_ci"], ".2f")
    seen = row["foresight"]
    shares = seen["ahead_of_patterns"], seen["ahead_of_others"], seen["gap"]
    return [row["agent"], row["against"], score, *(fixed(share, 2) for share in shares)]


def _player(row: Figures, player: PlayerFigures) -> list[str]:
    table = row["agent"] if player is row["players"][0] else ""
    return [table, player["agent"], with_interval(player["win_rate"], player["win_rate_ci"])]


def _slaps(row: Figures) -> list[object]:
    blind = row["blind_slaps"], row["blind_slaps_won"]
    counts = *blind, row["hits"], row["misses"], row["false_alarms"]
    figures = [row["burns_per_100_flips"], row["d_prime"], *(n / row["games"] for n in counts)]
    share = fixed(row["slap_share"], 2)
    return [row["agent"], row["against"], share, *(fixed(each, 1) for each in figures)]


def _difference(row: Difference) -> list[str]:
    difference = with_interval(row["difference"], row["difference_ci"], "+.3f")
    return [row["agent"], row["minus"], row["against"], difference]


def _group(row: AcrossSeeds, table: Options) -> list[str]:
    summary = Summary.from_stored(row)
    cells = [", ".join(row["agents"]), row["against"], f"{summary}"]
    if "recall_score" in row and (task := task_of(table, row["against"])):
        cells.append(f"{summary.scaled(task.recall_score):z.2f}")
    return cells
