"""What is timed. Each function sets up, then returns a run that gives agent steps a second.

Actions are chosen beforehand, unless choosing is what is timed. Every step builds an observation,
and the time includes dealing a new game for each that ends.
"""

import random
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from pettingzoo import AECEnv

from ers_agents import Autopilot
from ers_env import BatchEnv, ers_v0

Run = Callable[[], float]
Choose = Callable[[np.ndarray, np.random.Generator], np.ndarray]  # actions, from `slappable`
TABLES, TICKS = 1024, 400
LONE_STEPS, README_GAMES, SPIEL_GAMES = 20_000, 4, 4000
IMAGINED = 4096


def timed(
    play: Callable[[], float],
    prepare: Callable[[], object] = lambda: None,
    clock: Callable[[], float] = time.process_time,
) -> Run:
    """`play` returns its count of agent steps. `prepare` runs before it, and is not timed."""

    def run() -> float:
        prepare()
        start = clock()
        return play() / (clock() - start)

    return run


def rates(runs: dict[str, Run], rounds: int) -> dict[str, np.ndarray]:
    """Each run's rate in each round. They take turns, so that any disturbance hits all."""
    found = [[run() for run in runs.values()] for _ in range(rounds)]
    return dict(zip(runs, np.transpose(found), strict=True))


def ratio(ours: np.ndarray, theirs: np.ndarray) -> str:
    """The median of the rounds' ratios, with their range."""
    low, median, high = np.quantile(ours / theirs, [0, 0.5, 1])
    digits = 2 if median < 2 else 1
    return f"{median:.{digits}f}× ({low:.{digits}f} to {high:.{digits}f})"


def sensible(slappable: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Slaps on sight, and at random in one tick in a hundred."""
    return slappable | (rng.random(slappable.shape) < 0.01)


def sensible_plans(slappable: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The same play on event steps."""
    ticks = rng.geometric(0.01, slappable.shape)
    return np.where(slappable, 1, ticks * (ticks <= 10))


def uniform(slappable: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return rng.random(slappable.shape) < 0.5


def _replayer(
    env: Any,
    reset: Callable[[], np.ndarray],
    choose: Choose,
    steps: int,
    count: Callable[[], float] | None = None,
    clock: Callable[[], float] = time.process_time,
) -> Run:
    """Records the actions of one play from a seed, then plays them again.

    `count` gives what to report in place of agent steps, once they have been played.
    """
    rng, views, actions = np.random.default_rng(0), reset(), []
    for _ in range(steps):
        actions.append(choose(env.layout.read(views)["slappable"], rng).astype(np.int64))
        views = env.step(actions[-1])[0]
    made = count() if count else steps * actions[0].size

    def run() -> float:
        for chosen in actions:
            env.step(chosen)
        return made

    return timed(run, reset, clock)


def batch(
    choose: Choose = sensible, tables: int = TABLES, ticks: int = TICKS, **settings: Any
) -> Run:
    env = BatchEnv(tables, **settings)
    clock = time.perf_counter if "num_threads" in settings else time.process_time
    return _replayer(env, lambda: env.reset(seed=0), choose, ticks, clock=clock)


def piloted(**settings: Any) -> Run:
    """An `Autopilot("counter")` plans every seat's event steps, and its time counts."""
    env, steps = BatchEnv(TABLES, decide="event", **settings), 100
    pilot = Autopilot("counter", env)

    def run() -> int:
        for _ in range(steps):
            env.step(pilot.act())
        return steps * TABLES * env.num_players

    def warm_up() -> None:
        """Play until cards come round again, as planning is cheaper while they are unseen."""
        env.reset(seed=0)
        run()

    return timed(run, warm_up)


def imagining(level: str) -> Run:
    """Gives imagined games a second. Each is made from its own observation of a game under way."""
    source, env = (
        BatchEnv(IMAGINED, observation=each, decide="event") for each in ("known", level)
    )
    views, rng = source.reset(seed=0), np.random.default_rng(0)
    for _ in range(40):
        views = source.step(sensible_plans(source.layout.read(views)["slappable"], rng))[0]
    rows = views[:, 0].copy()

    def run() -> int:
        return len(env.reset(seed=0, options={"seen": rows}))

    return timed(run, run)


def ten_event_steps() -> Run:
    """Gives how many tables a second take ten event steps at the `"memory"` level."""
    env, steps = BatchEnv(IMAGINED, decide="event"), 50
    return _replayer(
        env, lambda: env.reset(seed=0), sensible_plans, steps, lambda: IMAGINED * steps / 10
    )


def game_time(choose: Choose, steps: int, **settings: Any) -> Run:
    """Gives seconds of game a second. No game ends in so few steps, so the clocks show it all."""
    env = BatchEnv(TABLES, **settings)

    def seconds() -> float:
        return sum(env.snapshot(table)["time_ms"] for table in range(TABLES)) / 1000

    return _replayer(env, lambda: env.reset(seed=0), choose, steps, seconds)


def vector(choose: Choose = sensible, opponents: str = "reflex", **settings: Any) -> Run:
    env = gymnasium.make_vec("ers_env:ERS-v0", TABLES, opponents=opponents, **settings)
    return _replayer(env, lambda: env.reset(seed=0)[0], choose, TICKS)


def ceiling(tables: int = TABLES, ticks: int = TICKS) -> Run:
    """Only fills a new observation array with ones."""
    shape = BatchEnv(tables).reset().shape

    def run() -> int:
        for _ in range(ticks):
            np.ones(shape, np.float32)
        return ticks * tables * shape[1]

    return timed(run)


def aec(env: AECEnv) -> Run:
    """PettingZoo's usual loop, with uniformly random actions."""
    actions = env.action_space("player_0").n
    choices = np.random.default_rng(0).integers(actions, size=LONE_STEPS).tolist()

    def run() -> int:
        made = 0
        env.reset(seed=0)
        while made < LONE_STEPS:
            for _ in env.agent_iter(LONE_STEPS - made):
                _, _, terminated, truncated, _ = env.last()
                over = terminated or truncated
                env.step(None if over else choices[made])
                made += not over
            if not env.agents:
                env.reset()
        return made

    return timed(run)


def readme_loop() -> Run:
    """The README's loop, which reads a field of each observation to choose its action."""
    env = ers_v0.env(latency_ms=[200, "human", "human", "human"])

    def run() -> int:
        made = 0
        for seed in range(README_GAMES):
            env.reset(seed=seed)
            for _ in env.agent_iter():
                observation, _, terminated, truncated, info = env.last()
                slap = int(env.layout.read(observation)["slappable"])
                env.step(None if terminated or truncated else slap)
            made += info["tick"] * env.max_num_agents
        return made

    return timed(run)


def single(name: str, **settings: Any) -> Run:
    """Gymnasium's usual loop, with uniformly random actions."""
    env: Any = gymnasium.make(name, **settings)
    choices = np.random.default_rng(0).integers(env.action_space.n, size=LONE_STEPS).tolist()

    def run() -> int:
        for choice in choices:
            _, _, terminated, truncated, _ = env.step(choice)
            if terminated or truncated:
                env.reset()
        return LONE_STEPS

    return timed(run, lambda: env.reset(seed=0))


def pgx_game(name: str) -> Run:
    """One jitted call a step, with Pgx's own `auto_reset` and uniformly random legal actions."""
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make(name)
    step = jax.jit(jax.vmap(auto_reset(env.step, env.init)))
    keys = list(jax.random.split(jax.random.PRNGKey(0), (TICKS, TABLES)))
    state = first = jax.jit(jax.vmap(env.init))(keys[-1])
    actions = []
    for each in keys:
        actions.append(act_randomly(each[0], state.legal_action_mask))
        state = step(state, actions[-1], each)

    def run() -> int:
        state = first
        for chosen, each in zip(actions, keys, strict=True):
            state = step(state, chosen, each)
        state.observation.block_until_ready()
        return TICKS * TABLES

    return timed(run)


def open_spiel_game(name: str, bare: bool) -> Run:
    """Uniformly random games, replayed. The bare loop knows them, and asks the state nothing."""
    import pyspiel

    game, rng, histories = pyspiel.load_game(name), random.Random(0), []
    for _ in range(SPIEL_GAMES):
        state, history = game.new_initial_state(), []
        while not state.is_terminal():
            history.append((not state.is_chance_node(), rng.choice(state.legal_actions())))
            state.apply_action(history[-1][1])
        histories.append(history)

    def replay() -> int:
        made = 0
        for history in histories:
            state = game.new_initial_state()
            for by_agent, action in history:
                if by_agent:
                    state.observation_tensor()
                    made += 1
                state.apply_action(action)
        return made

    def play() -> int:
        made = 0
        for history in histories:
            state, moves = game.new_initial_state(), iter(history)
            while not state.is_terminal():
                if not state.is_chance_node():
                    state.observation_tensor()
                    state.legal_actions()
                    state.rewards()
                    made += 1
                state.apply_action(next(moves)[1])
        return made

    return timed(replay if bare else play)
