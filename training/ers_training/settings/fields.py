"""The settings of a training run. One parser for each serves flags, files and sweeps."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any

from ers_agents.loading import agent_path
from ers_agents.recall import MAX_WINDOW
from ers_agents.table_range import parse_table_range
from ers_env import InputError
from ers_env.actions import DECISIONS
from ers_env.engine.latencies import VARIED_MU_MS, VARIED_SPREAD, parse_range
from ers_env.engine.lineup import parse_weights
from ers_env.engine.tables import REWARDS
from ers_env.envs.tasks import parse_task
from ers_env.layout import COMPUTED_FROM, LEVELS
from ers_env.options import (
    MAX_TICKS,
    between,
    one_of,
    parse_settings,
    setting,
)
from ers_env.parsing import (
    choice,
    flag,
    items,
    number,
    parse_seed,
    plain,
    refuse,
    spelling,
    whole,
    words,
)
from ers_training.cores.naming import CoreName, parse_core

MAX_STEPS = 10**12
MAX_ROLLOUT = 2**22  # this many observations take about 3 GB


def _real(low: float, high: float) -> Any:
    return partial(number, low=low, high=high)


def _agent(name: str, value: object) -> str:
    value = str(value) if isinstance(value, Path) else value
    if not isinstance(value, str) or not value.strip():
        raise refuse(name, "a policy's name, a run folder, a policy file or file.py:object", value)
    return value if agent_path(value)[0] else value.strip().lower()


def parse_agents(name: str, value: object) -> tuple[str, ...]:
    listed = plain(value) if isinstance(plain(value), list | tuple) else [value]
    return tuple(_agent(name, each) for each in listed or [listed])


def _fields(name: str, value: object) -> tuple[str, ...]:
    return tuple(words(value))  # checked once the level is known


def _weights(name: str, value: object) -> tuple[float, ...]:
    return parse_weights(name, value) if items(value) else ()


def _last_ent_coef(name: str, value: object) -> float | None:
    return None if value is None else number(name, value, 0, 10)  # None keeps `ent_coef` constant


def _device(name: str, value: object) -> str:
    return choice(name, "cuda" if spelling(value) == "gpu" else value, ("cpu", "cuda"))


def _layers(name: str, value: object) -> tuple[int, ...]:
    if not 1 <= len(items(value)) <= 8:
        raise refuse(name, "the widths of 1 to 8 layers", value)
    return tuple(whole(name, each, 1, 4096) for each in items(value))


@dataclass(frozen=True)
class Training:
    """A run's settings. For a task, a recurrent run or ticks, `defaults` changes a few."""

    steps: int = setting(9_000_000, between(0, MAX_STEPS), "the learner's steps of PPO")
    seed: int = setting(0, lambda name, value: parse_seed(value), "seed of the whole run")
    against: tuple[str, ...] = setting(
        ("reflex", "counter", "random", "risk"),
        parse_agents,
        "opponents; each deal draws one for the other seats",
        many=True,
    )
    observation: str = setting("lookahead", one_of(*LEVELS), ", ".join(LEVELS))
    reward: str = setting("cards", one_of(*REWARDS), "cards or win")
    hide: tuple[str, ...] = setting(
        (),
        _fields,
        "observation fields to blank, with those that are computed from them",
        many=True,
    )
    latency_range: tuple[float, ...] = setting(
        (), parse_range, "LOW HIGH: draw each seat's mu from this range for each game", many=True
    )
    varied_hands: float = setting(
        0.6,
        _real(0, 1),
        f"share of games in which the learner's first seat has a mu from {VARIED_MU_MS[0]} to "
        f"{VARIED_MU_MS[1]}; 0 if a latency is given",
    )
    self_play: bool = setting(False, flag, "also play a league of the learner's own snapshots")
    recurrent: bool = setting(False, flag, "give the network a memory")
    core: str | None = setting(
        None,
        parse_core,
        "the network's memory: lstm, none or file.py:Class; implies recurrent and event steps",
    )
    imitate: str | None = setting(None, _agent, "start from a copy of this agent's play")
    imitate_steps: int = setting(2_000_000, between(1, MAX_STEPS), "steps spent on imitation")
    cut: int | None = setting(
        None,
        between(1, MAX_TICKS),
        "cut training games at this many ticks "
        "(default: with tick steps, 3,000 if tables change at each deal)",
    )
    snapshots: int = setting(20, between(1, 200), "snapshots that self-play takes over the run")
    eval_games: int = setting(1000, between(0, 10**7), "games for each closing evaluation")
    device: str = setting("cpu", _device, "cpu or cuda")
    num_tables: int = setting(512, between(1, 2**16), "tables played at once")
    n_steps: int = setting(32, between(2, 2**16), "steps of each table in a rollout")
    batch_size: int = setting(4096, between(2, MAX_ROLLOUT), "steps in a minibatch")
    n_epochs: int = setting(1, between(1, 1000), "passes over each rollout")
    learning_rate: float = setting(0.009, _real(0, 1), "the first learning rate; it falls to 0")
    gamma: float = setting(0.99, _real(0, 1), "discount for each step")
    gae_lambda: float = setting(0.7, _real(0, 1), "lambda of the advantage estimate")
    ent_coef: float = setting(0.045, _real(0, 10), "weight of the entropy bonus")
    vf_coef: float = setting(0.5, _real(0, 100), "weight of the value loss")
    clip_range: float = setting(0.2, _real(0.001, 10), "PPO's clipping range")
    max_grad_norm: float = setting(0.5, _real(0.001, 1000), "largest norm of a gradient")
    layers: tuple[int, ...] = setting((64, 64), _layers, "widths of the dense layers", many=True)
    lstm_units: int = setting(128, between(1, 2048), "units of the LSTM")
    decide: str = setting("event", one_of(*DECISIONS), "a step for each public event, or each tick")
    mirror: float = setting(
        0.5, _real(0, 1), "share of tables at which the learner has every seat; 0 with --against"
    )
    last_ent_coef: float | None = setting(
        0.0005, _last_ent_coef, "what ent_coef falls to by the end"
    )
    informed_critic: bool = setting(
        True,
        flag,
        "show the critic, not the actor, where the letter cards are; false below the memory level",
    )
    start_from: str | None = setting(None, _agent, "go on training this network of event steps")
    eval_every: int = setting(
        0, between(0, MAX_STEPS), "steps between evaluations during training; 0 for none"
    )
    task: str | None = setting(
        None,
        lambda name, value: parse_task(value),
        "a card-counting task, such as CardCount10-v0: its table, its level and its rival",
    )
    predict: bool = setting(
        False, flag, "also learn to predict the next card; implies recurrent and event steps"
    )
    stack: int = setting(1, between(1, 64), "how many of the latest observations the network gets")
    attention: int = setting(
        0,
        between(0, MAX_WINDOW),
        "over how many of the latest steps a recurrent network may look back",
    )
    # In 0.2, a recurrent network or a stack got only a plain network's inputs. This has no flag.
    fewer_fields: bool = setting(False, flag, "")
    varied_spread: bool = setting(
        True, flag, f"varied hands also get from 0 to {VARIED_SPREAD[1]} times their sigma and tau"
    )
    muon: bool = setting(
        True, flag, "on event steps without a memory, train the hidden layers by Muon, not Adam"
    )
    bfloat16: bool = setting(
        False,
        flag,
        "on event steps without a memory, learn in bfloat16: some processors are faster",
    )
    sample: bool = setting(False, flag, "draw the policy's choices, rather than take the likeliest")
    weights: tuple[float, ...] = setting(
        (), _weights, "how often each of the opponents is drawn (default: equally)", many=True
    )
    # The tables that the policy file will say it plays. Only a settings file can give this.
    plays_on: Mapping[str, Any] | None = setting(None, parse_table_range, "")

    @property
    def total_steps(self) -> int:
        if not self.imitate:
            return self.steps
        # Imitation runs on to the end of a rollout, and PPO must still get one after that.
        overrun = -self.imitate_steps % (self.num_tables * self.n_steps)
        return self.imitate_steps + (self.steps and max(self.steps, overrun + 1))

    def schedule(self, done: int) -> tuple[float, float]:
        """The learning rate and the entropy bonus's weight, after `done` of `total_steps`."""
        left = self.total_steps - done
        last = self.ent_coef if self.last_ent_coef is None else self.last_ent_coef
        ent_coef = last + (self.ent_coef - last) * left / self.steps
        return self.learning_rate * left / self.steps, ent_coef

    def recipe(self) -> dict[str, Any]:
        """The settings that shape the policy, for its file."""
        aside = ("device", "eval_games", "eval_every")
        return {name: value for name, value in vars(self).items() if name not in aside}

    def __post_init__(self) -> None:
        parse_settings(self)
        if self.steps == 0 and not self.imitate:
            raise refuse("steps", "at least 1, unless the run imitates an agent", 0)
        if self.weights and len(self.weights) != len(self.against):
            raise refuse(
                "weights", f"{len(self.against)} numbers, one for each opponent", self.weights
            )
        self._check_network()
        if self.recurrent and self.decide == "event":
            object.__setattr__(self, "core", self.core or "lstm")
        remembers = (self.core and not self.predict) or self.stack > 1
        if not (remembers and self.observation == "memory"):  # it has no effect, so store False
            object.__setattr__(self, "fewer_fields", False)
        known = LEVELS[self.observation].fields
        hidden = {choice(f"field of the {self.observation} level", f, known) for f in self.hide}
        hidden |= {name for name in known if hidden & COMPUTED_FROM.get(name, set())}
        object.__setattr__(self, "hide", tuple(name for name in known if name in hidden))
        whole("num_tables times n_steps", self.num_tables * self.n_steps, 2, MAX_ROLLOUT)

    def _check_network(self) -> None:
        by_event = self.decide == "event"
        for name, used in ("informed_critic", self.informed_critic), ("stack", self.stack > 1):
            if used and (not by_event or self.recurrent):
                raise InputError(f"{name} needs event steps, and a network that is not recurrent")
        for name in ("core", "predict", "attention"):
            if getattr(self, name) and not (by_event and self.recurrent):
                raise InputError(f"{name} needs event steps, and a recurrent network")
        if self.core and CoreName.parse(self.core).path and self.lstm_units != Training.lstm_units:
            raise InputError("lstm_units is for the core lstm: write file.py:Class:key=value")
        if self.start_from and (not by_event or self.stack > 1):
            raise InputError("start_from needs event steps, and no stack")
        if self.predict and (hidden := {"top_cards", "pile_count"} & set(map(spelling, self.hide))):
            raise InputError(f"predict learns from the field {min(hidden)}, so it cannot be hidden")


TRAINING_NAMES = tuple(each.name for each in fields(Training))
