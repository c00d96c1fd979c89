"""Training with Stable-Baselines3. Needs the `train` extra."""

from ers_env.extras import require_extra

require_extra("train")

from ers_training.learn.adapter.env import make_vec_env  # noqa: E402
from ers_training.learn.adapter.export import save_policy  # noqa: E402

__all__ = ["make_vec_env", "save_policy"]
