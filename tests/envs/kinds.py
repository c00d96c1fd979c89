"""Each kind of environment, and one way to step them all."""

import gymnasium
import pytest

from ers_env import BatchEnv, ers_v0

RIVALS = {"opponents": ["sloppy", "random:p=0.05", "counter"]}
KINDS = {
    "aec": ers_v0.env,
    "parallel": ers_v0.parallel_env,
    "single": lambda **options: gymnasium.make("ers_env:ERS-v0", **RIVALS | options),
    "vector": lambda **options: gymnasium.make_vec("ers_env:ERS-v0", 3, **RIVALS | options),
    "batch": lambda **options: BatchEnv(3, **options),
}
each_kind = pytest.mark.parametrize("kind", KINDS)


def step(kind, env, action):
    if kind == "aec":
        env.step(action)
        return *env.last(), env.rewards, env.infos, env.terminations, env.state()
    if kind == "parallel":
        return env.step(dict.fromkeys(env.agents, action))
    return env.step({"single": action, "vector": [action] * 3, "batch": [[action] * 4] * 3}[kind])


def play(kind, env, steps=201):
    return [step(kind, env, int(tick % 37 == 0)) for tick in range(steps)]


def started(kind, seed=1, **options):
    env = KINDS[kind](**options)
    env.reset(seed=seed)
    return env
