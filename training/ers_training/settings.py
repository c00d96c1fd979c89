"""The settings of a training run. One parser for each serves flags, files and sweeps."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ers_agents import load_agent
from ers_agents.held_out import HELD_OUT
from ers_agents.loading import agent_path
from ers_env import InputError, Options, Policy
from ers_env.engine.tables import REWARDS
from ers_env.latency import MAX_MS
from ers_env.layout import LEVELS
from ers_env.options import MAX_TICKS, OPTION_NAMES, between, one_of, parse_settings, setting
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
from ers_training.runs.settings_file import read_toml

VERSION = 1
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


@dataclass(frozen=True)
class Training:
    steps: int = setting(3_000_000, between(0, MAX_STEPS), "the learner's steps of PPO")
    seed: int = setting(0, lambda name, value: parse_seed(value), "seed of the whole run")
    against: tuple[str, ...] = setting(
        None,
        parse_agents,
        "opponents; each deal draws one for the other seats (default: reflex, and with "
        "--self-play also gambler and counter)",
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
        "cut training games at this many ticks (default: 3,000 if tables change at each deal)",
    )
    snapshots: int = setting(20, between(1, 200), "snapshots that self-play takes over the run")
    eval_games: int = setting(1000, between(0, 10**7), "games for each closing evaluation")
    device: str = setting("cpu", _device, "cpu or cuda")
    num_tables: int = setting(512, between(1, 2**16), "tables played at once")
    n_steps: int = setting(64, between(2, 2**16), "ticks in a rollout")
    batch_size: int = setting(2048, between(2, MAX_ROLLOUT), "steps in a minibatch")
    n_epochs: int = setting(2, between(1, 1000), "passes over each rollout")
    learning_rate: float = setting(0.002, _real(0, 1), "the first learning rate; it falls to 0")
    gamma: float = setting(0.97, _real(0, 1), "discount for each tick")
    gae_lambda: float = setting(0.9, _real(0, 1), "lambda of the advantage estimate")
    ent_coef: float = setting(0.01, _real(0, 10), "weight of the entropy bonus")
    vf_coef: float = setting(0.5, _real(0, 100), "weight of the value loss")
    clip_range: float = setting(0.2, _real(0.001, 10), "PPO's clipping range")
    max_grad_norm: float = setting(0.5, _real(0.001, 1000), "largest norm of a gradient")
    layers: tuple[int, ...] = setting((64, 64), _layers, "widths of the dense layers", many=True)
    lstm_units: int = setting(128, between(1, 2048), "units of the LSTM")

    @property
    def total_steps(self) -> int:
        if not self.imitate:
            return self.steps
        overrun = -self.imitate_steps % (self.num_tables * self.n_steps)  # of its last rollout
        return self.imitate_steps + (self.steps and max(self.steps, overrun + 1))

    def load_agents(self) -> tuple[list[Policy], Policy | None]:
        """The opponents, and the agent to imitate."""
        for name in (*self.against, self.imitate or ""):
            if spelling(name.partition(":")[0]) in HELD_OUT:
                raise InputError(
                    f"{name} is held out for ers bench: train with any agent but "
                    f"{', '.join(HELD_OUT)}"
                )
        teacher = load_agent(self.imitate) if self.imitate else None
        return [load_agent(name) for name in self.against], teacher

    def __post_init__(self) -> None:
        parse_settings(self)
        if self.steps == 0 and not self.imitate:
            raise refuse("steps", "at least 1, unless the run imitates an agent", 0)
        usual = ("reflex", "gambler", "counter") if self.self_play else ("reflex",)
        object.__setattr__(self, "against", self.against or usual)
        known = LEVELS[self.observation].fields
        hidden = {choice(f"field of the {self.observation} level", f, known) for f in self.hide}
        object.__setattr__(self, "hide", tuple(name for name in known if name in hidden))
        whole("num_tables times n_steps", self.num_tables * self.n_steps, 2, MAX_ROLLOUT)


TRAINING_NAMES = tuple(each.name for each in fields(Training))


class GivenSettings(NamedTuple):
    """Settings as far as the user gave them: for the run, and for each of its tables."""

    training: dict[str, Any]
    tables: list[dict[str, Any]]

    def parse(self) -> tuple[Training, list[Options]]:
        training = Training(**self.training)
        whole("num_tables", training.num_tables, len(self.tables), 2**16)
        return training, [Options.parse(table) for table in self.tables]


def split_settings(flat: Mapping[str, Any]) -> GivenSettings:
    """Sort settings by kind. `tables` lists further options for each of several tables."""
    given = keyed("setting", flat, (*OPTION_NAMES, *TRAINING_NAMES, "tables", "version"))
    if whole("version", given.pop("version", VERSION), 1, 10**9) > VERSION:
        raise InputError("these settings are from a newer version of ers-env: upgrade it")
    tables = given.pop("tables", [{}])
    if not tables or not isinstance(tables, list) or not all(isinstance(t, dict) for t in tables):
        raise refuse("tables", "a list of tables' options", tables)
    common = {name: value for name, value in given.items() if name in OPTION_NAMES}
    return GivenSettings(
        {name: value for name, value in given.items() if name in TRAINING_NAMES},
        [common | keyed("option", table, OPTION_NAMES) for table in tables],
    )


def read_settings(path: Path) -> GivenSettings:
    stored = read_toml(path)
    try:
        return split_settings(stored)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def join_settings(training: Training, tables: list[Options]) -> dict[str, Any]:
    """What `split_settings` takes."""
    listed = [table.as_dict() for table in tables]
    table_part = listed[0] if len(listed) == 1 else {"tables": listed}
    return {"version": VERSION, **vars(training), **table_part}
