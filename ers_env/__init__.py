"""Egyptian Rat Screw as a reinforcement-learning environment."""

import gymnasium
import pettingzoo

from ers_env import ers_v0
from ers_env.envs.batch import BatchEnv
from ers_env.envs.tasks import TASKS
from ers_env.kernel.state import FLIP, SLAP, WAIT
from ers_env.measuring import measured_latency
from ers_env.options import Options
from ers_env.parsing import InputError
from ers_env.policy import Policy, Public, make_policy

__version__ = "0.4.0"
__all__ = [
    "FLIP",
    "SLAP",
    "TASKS",
    "WAIT",
    "BatchEnv",
    "InputError",
    "Options",
    "Policy",
    "Public",
    "ers_v0",
    "make_policy",
    "measured_latency",
]

gymnasium.register(
    "ERS-v0",
    "ers_env.envs.single:SingleEnv",
    vector_entry_point="ers_env.envs.vector:NativeVectorEnv",
)
for _task in TASKS:
    gymnasium.register(
        _task,
        "ers_env.envs.tasks:TaskEnv",
        vector_entry_point="ers_env.envs.tasks:TaskVectorEnv",
        kwargs={"task": _task},
    )
gymnasium.register("OnePile-v0", "ers_env.one_pile:OnePileEnv")
if hasattr(pettingzoo, "register"):  # PettingZoo before 1.27, which AgileRL needs, lacks it
    pettingzoo.register("aec", "ers_env/ers-v0", ers_v0.env)
    pettingzoo.register("parallel", "ers_env/ers-v0", ers_v0.parallel_env)
