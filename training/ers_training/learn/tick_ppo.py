"""PPO that decides at every tick, on the whole observation."""

from typing import Any

from sb3_contrib import RecurrentPPO
from stable_baselines3 import PPO

from ers_agents.network import Network
from ers_env import SLAP
from ers_training.learn.actor import actor_tensors, single_precision
from ers_training.learn.sb3_ppo import StablePPO
from ers_training.learn.vec_env import TrainingVecEnv
from ers_training.settings import Training

# A learner that starts by slapping half the time burns its cards and then learns next to nothing.
FIRST_SLAP_LOGIT = -3


class TickPPO(StablePPO):
    def __init__(self, env: TrainingVecEnv, training: Training) -> None:
        network: dict[str, Any] = {"net_arch": list(training.layers)}
        algorithm: Any
        algorithm, policy = PPO, "MlpPolicy"
        if training.recurrent:
            algorithm, policy = RecurrentPPO, "MlpLstmPolicy"
            network["lstm_hidden_size"] = training.lstm_units
        super().__init__(env, training, algorithm, policy, network, 1e-3)
        self.model.policy.action_net.bias.data[SLAP] = FIRST_SLAP_LOGIT

    def export(self, **about: Any) -> Network:
        tensors = single_precision(actor_tensors(self.model.policy, self.normaliser))
        tables = [options.as_dict() for options in self.env.table_options]
        return Network(tensors, self.training.observation, "tanh", trained_on=tables, **about)
