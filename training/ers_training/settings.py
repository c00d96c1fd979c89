"""The settings of a training run. One parser for each serves flags, files and sweeps."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeGuard

from ers_agents import load_agent
from ers_agents.held_out import HELD_OUT
from ers_agents.loading import agent_path
from ers_agents.network import Network
from ers_env import InputError, Options, Policy
from ers_env.actions import DECISIONS, parse_decide
from ers_env.engine.tables import REWARDS
from ers_env.latency import MAX_MS
from ers_env.layout import LEVELS
from ers_env.options import (
    FIRST_OPTIONS,
    MAX_TICKS,
    OPTION_NAMES,
    between,
    one_of,
    parse_settings,
    setting,
    stored_settings,
)
from ers_env.parsing import (
    choice,
    flag,
    items,
    keyed,
    number,
    parse_seed,
    plain,
    refuse,
    spelling,
    whole,
    words,
)
from ers_env.policy import decide_of
from ers_training.runs.settings_file import read_toml

VERSION = 2  # adds event steps. A run that needs nothing new is stored as version 1
MAX_STEPS = 10**12
MAX_ROLLOUT = 2**22  # observations held at once: about 3 GB


def _real(low: float, high: float) -> Any:
    return partial(number, low=low, high=high)


def _agent(name: str, value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise refuse(name, "a policy's name, a run folder, a policy file or file.py:object", value)
    return value if agent_path(value)[0] else value.strip().lower()


def parse_agents(name: str, value: object) -> tuple[str, ...]:
    listed = plain(value) if isinstance(plain(value), list | tuple) else [value]
    return tuple(_agent(name, each) for each in listed or [listed])


def _fields(name: str, value: object) -> tuple[str, ...]:
    return tuple(words(value))  # checked once the level is known


def _range(name: str, value: object) -> tuple[float, ...]:
    bounds = tuple(number(name, each, 0, MAX_MS) for each in items(value))
    if bounds and (len(bounds) != 2 or bounds[0] > bounds[1]):
        raise refuse(name, "the lowest and then the highest mu", value)
    return bounds


def _device(name: str, value: object) -> str:
    return choice(name, "cuda" if spelling(value) == "gpu" else value, ("cpu", "cuda"))


def _layers(name: str, value: object) -> tuple[int, ...]:
    if not 1 <= len(items(value)) <= 8:
        raise refuse(name, "the widths of 1 to 8 layers", value)
    return tuple(whole(name, each, 1, 4096) for each in items(value))


class Agents(NamedTuple):
    opponents: list[Policy]
    teacher: Policy | None  # to imitate
    start: Network | None  # to start from


@dataclass(frozen=True)
class Training:
    """The defaults are those of tick steps. Event steps have their own, in `EVENT_DEFAULTS`."""

    steps: int = setting(3_000_000, between(0, MAX_STEPS), "the learner's steps of PPO")
    seed: int = setting(0, lambda name, value: parse_seed(value), "seed of the whole run")
    against: tuple[str, ...] = setting(
        None,
        parse_agents,
        "opponents; each deal draws one for the other seats. With ticks the default is reflex, "
        "and with --self-play also gambler and counter",
        many=True,
    )
    observation: str = setting("memory", one_of(*LEVELS), "raw, pattern or memory")
    reward: str = setting("cards", one_of(*REWARDS), "cards or win")
    hide: tuple[str, ...] = setting((), _fields, "observation fields to blank", many=True)
    latency_range: tuple[float, ...] = setting(
        (), _range, "LOW HIGH: draw each seat's mu from this range for each game", many=True
    )
    self_play: bool = setting(False, flag, "also play a league of the learner's own snapshots")
    recurrent: bool = setting(False, flag, "give the network an LSTM")
    imitate: str | None = setting(None, _agent, "start from a copy of this agent's play")
    imitate_steps: int = setting(2_000_000, between(1, MAX_STEPS), "steps spent on that copy")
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
    n_steps: int = setting(64, between(2, 2**16), "steps of each table in a rollout")
    batch_size: int = setting(2048, between(2, MAX_ROLLOUT), "steps in a minibatch")
    n_epochs: int = setting(2, between(1, 1000), "passes over each rollout")
    learning_rate: float = setting(0.002, _real(0, 1), "the first learning rate; it falls to 0")
    gamma: float = setting(0.97, _real(0, 1), "discount for each step")
    gae_lambda: float = setting(0.9, _real(0, 1), "lambda of the advantage estimate")
    ent_coef: float = setting(0.01, _real(0, 10), "weight of the entropy bonus")
    vf_coef: float = setting(0.5, _real(0, 100), "weight of the value loss")
    clip_range: float = setting(0.2, _real(0.001, 10), "PPO's clipping range")
    max_grad_norm: float = setting(0.5, _real(0.001, 1000), "largest norm of a gradient")
    layers: tuple[int, ...] = setting((64, 64), _layers, "widths of the dense layers", many=True)
    lstm_units: int = setting(128, between(1, 2048), "units of the LSTM")
    decide: str = setting("tick", one_of(*DECISIONS), "a step for each public event, or each tick")
    mirror: float = setting(
        0, _real(0, 1), "share of tables at which the learner has every seat; 0 with --against"
    )
    last_ent_coef: float | None = setting(None, _real(0, 10), "what ent_coef falls to by the end")
    informed_critic: bool = setting(
        False,
        flag,
        "show the critic, and never the actor, where the letter cards are; "
        "false with ticks, a recurrent network or a level below memory",
    )
    start_from: str | None = setting(None, _agent, "go on training this network of event steps")
    eval_every: int = setting(
        0, between(0, MAX_STEPS), "steps between evaluations during training; 0 for none"
    )

    @property
    def total_steps(self) -> int:
        if not self.imitate:
            return self.steps
        overrun = -self.imitate_steps % (self.num_tables * self.n_steps)  # of its last rollout
        return self.imitate_steps + (self.steps and max(self.steps, overrun + 1))

    def schedule(self, done: int) -> tuple[float, float]:
        """The learning rate and the entropy bonus's weight, after `done` of `total_steps`."""
        left = self.total_steps - done
        last = self.ent_coef if self.last_ent_coef is None else self.last_ent_coef
        return self.learning_rate * left / self.steps, last + (
            self.ent_coef - last
        ) * left / self.steps

    def recipe(self) -> dict[str, Any]:
        """The settings that shape the policy, for its file."""
        stored = stored_settings(self, FIRST_SETTINGS)
        aside = ("device", "eval_games", "eval_every")
        return {name: value for name, value in stored.items() if name not in aside}

    def load_agents(self, held_out_too: bool = False) -> Agents:
        for name in (*self.against, self.imitate or "", self.start_from or ""):
            if not held_out_too and spelling(name.partition(":")[0]) in HELD_OUT:
                raise InputError(
                    f"{name} is held out for ers bench: train with any agent but "
                    f"{', '.join(HELD_OUT)}"
                )
        teacher = load_agent(self.imitate) if self.imitate else None
        if teacher and self.decide == "event" and decide_of(teacher) != "event":
            raise InputError(f"{self.imitate} makes no plans to imitate: use --decide tick")
        return Agents([load_agent(name) for name in self.against], teacher, self._load_start())

    def _load_start(self) -> Network | None:
        if not self.start_from:
            return None
        start = load_agent(self.start_from)
        if not can_go_on_training(start):
            allowed = "a network of event steps and dense ReLU layers, such as ers train makes"
            raise refuse("start_from", allowed, self.start_from)
        if start.observation != self.observation:
            raise InputError(f"{self.start_from} needs --observation {start.observation}")
        return start

    def __post_init__(self) -> None:
        parse_settings(self)
        if self.steps == 0 and not self.imitate:
            raise refuse("steps", "at least 1, unless the run imitates an agent", 0)
        for name in ("informed_critic", "start_from"):
            if getattr(self, name) and (self.decide == "tick" or self.recurrent):
                raise InputError(f"{name} needs event steps, and a network that is not recurrent")
        usual = ("reflex", "gambler", "counter") if self.self_play else ("reflex",)
        object.__setattr__(self, "against", self.against or usual)
        known = LEVELS[self.observation].fields
        hidden = {choice(f"field of the {self.observation} level", f, known) for f in self.hide}
        object.__setattr__(self, "hide", tuple(name for name in known if name in hidden))
        whole("num_tables times n_steps", self.num_tables * self.n_steps, 2, MAX_ROLLOUT)


def can_go_on_training(policy: Policy) -> TypeGuard[Network]:
    if not isinstance(policy, Network) or policy.tensors.keys() & {"lstm.weight", "bounds"}:
        return False
    return (policy.decide, policy.activation) == ("event", "relu")


TRAINING_NAMES = tuple(each.name for each in fields(Training))


FIRST_SETTINGS = TRAINING_NAMES[: TRAINING_NAMES.index("decide")]  # those of version 1

EVENT_DEFAULTS: dict[str, Any] = {
    "decide": "event",
    "steps": 8_000_000,
    "against": ("reflex", "counter", "random", "risk"),
    "mirror": 0.5,
    "num_tables": 256,
    "n_steps": 32,
    "n_epochs": 1,
    "learning_rate": 0.003,
    "gamma": 0.99,
    "gae_lambda": 0.7,
    "ent_coef": 0.02,
    "last_ent_coef": 0.002,
    "informed_critic": True,
}


def _event_defaults(given: Mapping[str, Any]) -> dict[str, Any]:
    """`EVENT_DEFAULTS`, less those that do not suit the settings that were given."""
    defaults = dict(EVENT_DEFAULTS)
    if "against" in given:
        defaults["mirror"] = 0
    level = spelling(given.get("observation", "memory"))
    if level != "memory" or flag("recurrent", given.get("recurrent", False)):
        defaults["informed_critic"] = False  # what such a run remembers, it must learn unaided
    return defaults


class GivenSettings(NamedTuple):
    """Settings as far as the user gave them: for the run, and for each of its tables.

    `for_ticks` names something among them that was written for tick steps, if there is any.
    """

    training: dict[str, Any]
    tables: list[dict[str, Any]]
    for_ticks: str = ""

    @property
    def keeps_ticks(self) -> bool:
        """Whether it is `for_ticks` that decides the kind of step."""
        return bool(self.for_ticks) and "decide" not in self.training

    def parse(self) -> tuple[Training, list[Options]]:
        defaults: dict[str, Any] = {}
        if not self.keeps_ticks and parse_decide(self.training.get("decide", "event")) == "event":
            defaults = _event_defaults(self.training)
        training = Training(**defaults | self.training)
        whole("num_tables", training.num_tables, len(self.tables), 2**16)
        tables = [Options.parse(table) for table in self.tables]
        seats = 1 + training.mirror * (max(table.num_players for table in tables) - 1)
        if training.num_tables * training.n_steps * seats > MAX_ROLLOUT:
            raise InputError(
                f"num_tables times n_steps times the learner's seats is over {MAX_ROLLOUT:,}"
            )
        return training, tables


def split_settings(flat: Mapping[str, Any]) -> GivenSettings:
    """Sort settings by kind. `tables` lists further options for each of several tables."""
    given = keyed("setting", flat, (*OPTION_NAMES, *TRAINING_NAMES, "tables", "version"))
    version = whole("version", given.pop("version", 1), 1, 10**9)
    if version > VERSION:
        raise InputError("these settings are from a newer version of ers-env: upgrade it")
    tables = given.pop("tables", [{}])
    if not tables or not isinstance(tables, list) or not all(isinstance(t, dict) for t in tables):
        raise refuse("tables", "a list of tables' options", tables)
    common = {name: value for name, value in given.items() if name in OPTION_NAMES}
    return GivenSettings(
        {name: value for name, value in given.items() if name in TRAINING_NAMES},
        [common | keyed("option", table, OPTION_NAMES) for table in tables],
        "a file without `version = 2`" if version == 1 else "",
    )


def read_settings(path: Path) -> GivenSettings:
    stored = read_toml(path)
    try:
        return split_settings(stored)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def join_settings(training: Training, tables: list[Options]) -> dict[str, Any]:
    """What `split_settings` takes."""
    listed, stored = (
        [table.as_dict() for table in tables],
        stored_settings(training, FIRST_SETTINGS),
    )
    table_part = listed[0] if len(listed) == 1 else {"tables": listed}
    if set(stored).union(*listed) <= {*FIRST_SETTINGS, *FIRST_OPTIONS}:
        return {"version": 1, **stored, **table_part}
    stored = stored_settings(training, (*FIRST_SETTINGS, *EVENT_DEFAULTS))
    return {"version": VERSION, **stored, **table_part}
