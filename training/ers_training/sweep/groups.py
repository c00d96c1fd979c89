"""Runs that differ only in seed, summed up."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ers_env.envs.tasks import RIVAL, TASKS, task_of
from ers_training.judge.across_seeds import Summary, of_figures, of_returns, of_win_rates
from ers_training.sweep.outcomes import MOST_POINTS, Curve, Outcome, Seed

Summaries = dict[str, Summary]  # by the name of what is measured
Source = Literal["own", "added", "reference"]


class Group:
    """One method's seeds at one table, against one opponent, or with `against=None` in training.

    `settings` are its values of the grid.
    """

    def __init__(
        self,
        method: str,
        settings: dict[str, Any],
        seeds: Sequence[Seed],
        table: int = 0,
        against: str | None = None,
        source: Source = "own",
    ) -> None:
        self.method, self.settings, self.seeds, self.source = method, settings, seeds, source
        self._table_index, self.table, self.against = table, seeds[0].tables[table], against
        self.curves: list[Curve] = [seed.curves[table, against] for seed in seeds if against]
        self.last = [curve[max(curve)] for curve in self.curves]
        on_table = task_of(self.table, RIVAL)
        self.task = next((name for name, task in TASKS.items() if task is on_table), None)

    @property
    def game(self) -> str:
        cards = sum(self.table.deck.values())
        return self.task or f"{self.table.num_players} players, {cards} cards"

    @property
    def games(self) -> set[int]:
        """The numbers of games in the seeds' final evaluations, if all are known."""
        counts = {outcome.figures.get("games", 0) for outcome in self.last}
        return set() if 0 in counts else counts

    @cached_property
    def final(self) -> Summaries:
        return self._summaries(self.last) if self.last else {}

    @cached_property
    def curve(self) -> dict[int, Summaries]:
        """The summaries by steps of training, each of the seeds whose curves reach that far."""
        if self.against is None:
            common = set.intersection(*(set(seed.rewards) for seed in self.seeds))
            return {
                steps: {"training_reward": of_figures([seed.rewards[steps] for seed in self.seeds])}
                for steps in sorted(common)
            }
        moments = sorted({steps for curve in self.curves for steps in curve})
        if self.source != "own" and len(moments) > MOST_POINTS:
            moments = [moments[round(at)] for at in np.linspace(0, len(moments) - 1, MOST_POINTS)]
        spans = [(min(curve), max(curve), curve) for curve in self.curves]
        return {
            steps: self._summaries(
                [_at(c, steps) for low, high, c in spans if low <= steps <= high]
            )
            for steps in moments
        }

    @cached_property
    def each_seed(self) -> list["Group"]:
        """A group for each seed alone."""
        game = self._table_index, self.against
        return [Group(self.method, self.settings, [s], *game, self.source) for s in self.seeds]

    def _summaries(self, outcomes: list[Outcome]) -> Summaries:
        def each(name: str) -> list[Any]:
            known = all(name in outcome.figures for outcome in outcomes)
            return [outcome.figures[name] for outcome in outcomes if known]

        deals = [outcome.per_deal for outcome in outcomes if outcome.per_deal is not None]
        summaries = {}
        if len(deals) == len(outcomes):
            summaries["win_rate"] = of_win_rates(np.array(deals))
            if returns := each("mean_return"):
                summaries["mean_return"] = of_returns(
                    returns, np.array(deals), self.table.num_players
                )
        else:
            summaries["win_rate"] = of_figures(each("win_rate"), within=(0, 1))
            if len(intervals := each("win_rate_ci")) == 1:
                summaries["win_rate"] = summaries["win_rate"]._replace(interval=tuple(intervals[0]))
        if task := task_of(self.table, self.against or ""):
            summaries["recall_score"] = summaries["win_rate"].scaled(task.recall_score)
        if cut := each("truncation_rate"):
            # The share of all games: an interquartile mean would hide a seed whose games never end.
            summaries["truncation_rate"] = Summary(float(np.mean(cut)), None, cut)
        return summaries


def _at(curve: Curve, steps: int) -> Outcome:
    """Interpolate where needed, as other code may evaluate each seed at steps of its own."""
    if steps in curve:
        return curve[steps]
    known = sorted(curve)
    rates = [curve[each].figures["win_rate"] for each in known]
    return Outcome({"win_rate": float(np.interp(steps, known, rates))})


def groups_of(
    method: str, settings: dict[str, Any], seeds: Sequence[Seed], source: Source = "own"
) -> Iterator[Group]:
    for game in dict.fromkeys(game for seed in seeds for game in seed.curves):
        yield Group(method, settings, [s for s in seeds if game in s.curves], *game, source)
