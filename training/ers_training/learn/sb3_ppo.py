"""Stable-Baselines3's PPO as a `Learner`: what its two forms, by tick and by event, share."""

import warnings
from itertools import count
from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.running_mean_std import RunningMeanStd
from stable_baselines3.common.vec_env import VecNormalize

from ers_training.learn.checkpoint import restore_torch_state, torch_state
from ers_training.learn.imitation import imitate
from ers_training.learn.vec_env import TrainingVecEnv
from ers_training.settings import Training

PPO_SETTINGS = "n_steps n_epochs gamma gae_lambda ent_coef vf_coef clip_range max_grad_norm device"
MOMENTS = [(kind, part) for kind in ("obs_rms", "ret_rms") for part in ("mean", "var", "count")]


class ThinnedMoments(RunningMeanStd):
    """A running mean and variance that, once settled, updates at only one step in eight."""

    calls = 0

    def update(self, arr: np.ndarray) -> None:
        self.calls += 1
        if self.calls <= 256 or self.calls % 8 == 0:
            super().update(arr)


class Normaliser(VecNormalize):
    def normalize_obs(self, obs: Any) -> np.ndarray:
        """Normalise in float32, without `VecNormalize`'s slow copy and clip."""
        moments: Any = self.obs_rms
        scale = (moments.var + self.epsilon) ** -0.5
        return (obs - moments.mean.astype(np.float32)) * scale.astype(np.float32)


class StablePPO:
    def __init__(
        self,
        env: TrainingVecEnv,
        training: Training,
        algorithm: Any,
        policy: Any,
        network: dict[str, Any],
        epsilon: float,
    ) -> None:
        """`network` is the algorithm's `policy_kwargs`, and `epsilon` that of `VecNormalize`."""
        self.env, self.training = env, training
        self.normaliser = Normaliser(env, gamma=training.gamma, epsilon=epsilon, clip_obs=np.inf)
        self.normaliser.obs_rms = ThinnedMoments(shape=env.inputs.space.shape)  # type: ignore[assignment]
        rollout = training.n_steps * env.num_envs
        # A last minibatch of one step would have no deviation to normalise its advantage by.
        sizes = count(min(training.batch_size, rollout))
        # A rollout's size follows from the seats and tables, so users cannot act on this warning.
        warnings.filterwarnings("ignore", "You have specified a mini-batch size")
        self.model = algorithm(
            policy,
            self.normaliser,
            batch_size=next(size for size in sizes if rollout % size != 1),
            policy_kwargs=network,
            seed=training.seed % 2**32,
            **{name: getattr(training, name) for name in PPO_SETTINGS.split()},
        )
        self.model.set_logger(Logger(None, []))

    def begin(self, seed: int) -> None:
        self.model.set_random_seed(seed)
        self.model.learn(0)  # this resets the environment, and plays no step

    def update(self, done: int) -> dict[str, float]:
        model, training = self.model, self.training
        if training.imitate and done < training.imitate_steps:
            advice: list[np.ndarray] = []
            self.env.advice = advice
            self.play_a_rollout()
            self.env.advice = None
            rate = training.learning_rate * (1 - done / training.imitate_steps)
            return {"imitation_loss": imitate(model, np.array(advice), rate), "learning_rate": rate}

        self.play_a_rollout()
        rate, model.ent_coef = training.schedule(done)
        model.lr_schedule = lambda _: rate
        model.train()
        logged = model.logger.name_to_value
        figures = {name: logged[f"train/{name}"] for name in ("value_loss", "approx_kl")}
        return figures | {"entropy": -logged["train/entropy_loss"], "learning_rate": rate}

    def play_a_rollout(self) -> None:
        model, callback = self.model, ConvertCallback(None)
        callback.init_callback(model)
        model.collect_rollouts(model.env, callback, model.rollout_buffer, self.training.n_steps)

    def state(self) -> dict[str, np.ndarray]:
        arrays = torch_state(self.model.policy, self.model.policy.optimizer)
        for kind, part in MOMENTS:
            arrays[f"{kind}/{part}"] = np.array(
                getattr(getattr(self.normaliser, kind), part), float
            )
        return arrays

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        restore_torch_state(arrays, self.model.policy, self.model.policy.optimizer)
        for kind, part in MOMENTS:
            setattr(getattr(self.normaliser, kind), part, arrays[f"{kind}/{part}"].copy())
