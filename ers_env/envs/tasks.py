"""The card-counting tasks: `ERS-v0` as a duel against a faster hand, on ever larger decks."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ers_env.cards import MAX_SEATS
from ers_env.envs.single import SingleEnv
from ers_env.envs.vector import NativeVectorEnv
from ers_env.frozen import FrozenDict
from ers_env.options import Options
from ers_env.parsing import choice, spelling, whole

RIVAL, RIVAL_LATENCY = "reflex", "330/54/66"
OBSERVATION = "pattern"


class Task(NamedTuple):
    """A deck, and the best win rates found on it without memory and with perfect recall."""

    ranks: str
    suits: int
    max_cycles: int
    without_memory: float
    perfect_recall: float

    def table(self, **given: Any) -> dict[str, Any]:
        """Return the options of the task's table as keywords. Any that are `given` replace them."""
        named = {spelling(name): value for name, value in given.items()}
        seats = whole("num_players", named.get("num_players", 2), 2, MAX_SEATS)
        own = {
            "num_players": seats,
            "latency_ms": ["human", *[RIVAL_LATENCY] * (seats - 1)],
            "ranks": self.ranks,
            "suits": self.suits,
            "max_cycles": self.max_cycles,
        }
        return {name: value for name, value in own.items() if name not in named} | given

    def recall_score(self, win_rate: float) -> float:
        """Scale a win rate, so that the best without memory is 0 and perfect recall is 1."""
        return (win_rate - self.without_memory) / (self.perfect_recall - self.without_memory)


TASKS: Mapping[str, Task] = FrozenDict(
    {
        "CardCount10-v0": Task("2 3 4 5 6", 2, 3000, 0.46, 0.79),
        "CardCount16-v0": Task("2 3 4 5 6 7 8 9", 2, 3000, 0.45, 0.79),
        "CardCount27-v0": Task("2 3 4 5 6 7 8 9 10", 3, 3000, 0.42, 0.88),
        "CardCount52-v0": Task("2 3 4 5 6 7 8 9 10 J Q K A", 4, 60_000, 0.41, 0.92),
    }
)


def parse_task(name: object) -> str:
    """A task's name, which may begin with `ers_env:` as it does for Gymnasium."""
    return choice("task", name.removeprefix("ers_env:") if isinstance(name, str) else name, TASKS)


def task_of(table: Options, against: str) -> Task | None:
    """Find the task with exactly this table and rival. Its win rates hold nowhere else."""
    alike = (task for task in TASKS.values() if Options.parse(task.table()) == table)
    return next(alike, None) if spelling(against) == RIVAL else None


def _keywords(task: str, given: dict[str, Any]) -> dict[str, Any]:
    own = {"opponents": RIVAL, "observation": OBSERVATION, "decide": "event"}
    return own | TASKS[parse_task(task)].table(**given)


class TaskEnv(SingleEnv):
    """`ERS-v0` with the defaults of a task. It takes the same keywords."""

    def __init__(self, *, task: str, **keywords: Any) -> None:
        super().__init__(**_keywords(task, keywords))


class TaskVectorEnv(NativeVectorEnv):
    """The vector of `ERS-v0` with the defaults of a task. It takes the same keywords."""

    def __init__(self, num_envs: int = 1, *, task: str, **keywords: Any) -> None:
        super().__init__(num_envs, **_keywords(task, keywords))
