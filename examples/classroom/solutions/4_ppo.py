# %% [markdown]
# # 4. PPO on the whole game
#
# The whole game has too many states for a table, so a network takes its place, trained by proximal
# policy optimisation (PPO). Nobody tells it what a blind slap is. This notebook needs the `train`
# extra.
#
# **Goals.** By the end of the hour you can
#
# - train an agent with Stable-Baselines3, and measure it;
# - find out what a network has learned, by watching it and by taking inputs away;
# - explain how a bad first policy can stop learning altogether.

# %%
import matplotlib.pyplot as plt
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecNormalize

from ers_agents import load_agent
from ers_env import SLAP, BatchEnv, Policy
from ers_training import evaluate
from ers_training.lab import check, plot_win_rates
from ers_training.learn import make_vec_env, save_policy

torch.set_num_threads(1)  # the network is small, and more threads only get in each other's way

# %% tags=["parameters"]
STEPS = 2_000_000
STEPS_FROM_EVEN_ODDS = 1_000_000
GAMES = 400

# %% [markdown]
# ## Exercise 1: a calm start
#
# The network gives each action a score, its *logit*, and the chances are their softmax. At first
# both logits are near 0, so it slaps on every other tick. Return the logit for `SLAP` that makes
# its chance `p` while that of `WAIT` stays 0.


# %%
def logit_for(p):
    # BEGIN SOLUTION
    return np.log(p / (1 - p))
    # END SOLUTION


# %%
chances = [torch.tensor([0.0, logit_for(p)]).softmax(0)[SLAP].item() for p in (0.05, 0.5)]
check(np.allclose(chances, [0.05, 0.5]), "the logits give those chances", "p = e^x / (1 + e^x)")

# %% [markdown]
# ## Train
#
# One network plays 512 tables, each against three `reflex` players. Its reward is the change in its
# share of the cards. After every 64 ticks, PPO makes the actions that turned out better than
# expected a little likelier. Train twice: from a calm start, and from even odds.


# %%
class Record(BaseCallback):
    """Keeps the mean number of cards in the learner's hand."""

    def __init__(self):
        super().__init__()
        self.curve = []

    def _on_step(self):
        return True

    def _on_rollout_end(self):
        seen = self.training_env.unwrapped.layout.read(self.training_env.get_original_obs())
        self.curve.append((self.num_timesteps, seen["card_counts"][:, 0].mean()))


def train(steps, first_slap_chance):
    env = VecNormalize(make_vec_env(512, opponents="reflex"), gamma=0.97, epsilon=1e-3)
    model = PPO(
        "MlpPolicy",
        env,
        n_steps=64,
        batch_size=2048,
        n_epochs=2,
        learning_rate=lambda left: 0.002 * left,
        gamma=0.97,
        gae_lambda=0.9,
        ent_coef=0.01,
        seed=0,
        device="cpu",
    )
    model.policy.action_net.bias.data[SLAP] = float(logit_for(first_slap_chance))
    record = Record()
    return model.learn(steps, record), record.curve


model, calm = train(STEPS, first_slap_chance=0.05)
_, hasty = train(STEPS_FROM_EVEN_ODDS, first_slap_chance=0.5)

plt.plot(*np.transpose(calm), label="first slaps on 5% of ticks")
plt.plot(*np.transpose(hasty), label="first slaps on 50% of ticks")
plt.axhline(13, color="grey", linestyle=":", label="the deal")
plt.xlabel("steps")
plt.ylabel("mean cards in hand")
plt.legend()
plt.show()

# %% [markdown]
# In training the agent draws its actions at random, and pays for that. The saved policy always
# plays its likeliest action. The file can enter the class tournament as it is.

# %%
save_policy(model, "my_agent.safetensors")
agent = load_agent("my_agent.safetensors")
results = {"PPO": evaluate(agent, against="reflex", games=GAMES)["results"][0]}
low = results["PPO"]["win_rate_ci"][0]
check(low > 0.75, f"at least {low:.3f} of games won, where 0.75 passes", "train for longer")

# %% [markdown]
# ## Exercise 2: what did it learn?
#
# Collect moments from games among players who slap on sight, and ask the network what it would do.
# Keep those in which the seat has cards and a free hand.

# %%
tables = BatchEnv(32)
layout, views, moments = tables.layout, tables.reset(seed=0), []
for _ in range(2500):
    seen = layout.read(views[:, 0])
    moments.append(views[(seen["flight"] == 0) & (seen["card_counts"][:, 0] > 0), 0])
    views = tables.step(layout.read(views)["slappable"])[0]

moments = np.concatenate(moments)
seen = layout.read(moments)
inputs = torch.as_tensor(model.env.normalize_obs(moments))
slap_chance = model.policy.get_distribution(inputs).distribution.probs[:, SLAP].detach().numpy()

# %% [markdown]
# Sort those moments into four situations. Each is an array of booleans, and the last three hold
# only while the pile cannot be slapped. Use `slappable`, `next_known` and `next_chance`.

# %%
situations = {"the pile can be slapped": seen["slappable"]}
# Add "the next card will match", "the next card will not match" and "the next card is unknown".
# BEGIN SOLUTION
known = seen["next_known"] & ~seen["slappable"]
situations["the next card will match"] = known & (seen["next_chance"] == 1)
situations["the next card will not match"] = known & (seen["next_chance"] < 1)
situations["the next card is unknown"] = ~seen["next_known"] & ~seen["slappable"]
# END SOLUTION

# %%
check(
    len(situations) == 4 and (sum(situations.values()) == 1).all(),
    "each moment is in exactly one of four situations",
    "a known card has a chance of 0 or 1",
)
for name, rows in situations.items():
    ages = np.unique(seen["age"][rows])
    plt.plot(
        ages, [slap_chance[rows & (seen["age"] == age)].mean() for age in ages], "o-", label=name
    )
plt.axvspan(600, 900, color="0.92", label="the next card falls")
plt.xlabel("ms since the last card")
plt.ylabel("chance of a slap")
plt.gcf().legend(loc="outside right upper")
plt.show()

# %% [markdown]
# ## Exercise 3: take its memory away
#
# A plot shows what goes together with a slap. To show what the agent *needs*, change its input and
# play again. Set the field `next_chance` to 0 in a copy of the observations. Its columns are
# `layout.slices["next_chance"]`.


# %%
class Forgetful(Policy):
    def start(self, public):
        super().start(public)
        agent.start(public)

    def act(self, observations, ids):
        # BEGIN SOLUTION
        observations = observations.copy()
        observations[:, layout.slices["next_chance"]] = 0
        # END SOLUTION
        return agent.act(observations, ids)


# %%
names = ["PPO without next_chance", "counter", "gambler"]
report = evaluate([Forgetful(), "counter", "gambler"], against="reflex", games=GAMES)
results |= dict(zip(names, report["results"], strict=True))
plot_win_rates(results)
check(
    results[names[0]]["win_rate_ci"][1] < low,
    "it is measurably weaker without its memory",
    "pass the changed copy on to the agent",
)

# %% [markdown]
# ## Questions
#
# 1. Describe the learned policy in two sentences. Which of your policies from the first notebook is
#    it most like?
# 2. When the next card will match, why does it not slap at once?
# 3. What happens to the agent that starts at even odds, and why does it hardly recover?
# 4. Does the last plot show that no policy can do well without `next_chance`?
# 5. A game lasts some 12,000 ticks, and `gamma=0.97` looks about 33 ahead. Why is that enough? What
#    would you expect from `reward="win"`, which pays only at the end?

# %% [markdown] tags=["answer"]
# ### Answers
#
# 1. It slaps on sight. It also slaps blind, some way into the gap, when it knows that the next card
#    will match: it has become the card counter of Exercise 3 there.
# 2. The hand takes about 450 ms and the card comes after 600 to 900. A hand sent at once lands
#    before the flip, and burns a card.
# 3. It burns its hand within seconds. Without cards, one false slap locks it out until the next
#    collection, and there its actions change nothing, so its data says little about any of them.
#    A policy chooses its own training data.
# 4. No. It shows that *this* network relies on the field, and the changed input is unlike any that
#    it was trained on. `gambler` never reads the field and still wins well over a fair share.
# 5. The reward for cards comes within a few ticks of the slap that earned it, and over a game it
#    adds up to the reward for winning. With `"win"`, 2,000,000 steps on 512 tables would see few
#    games end, and almost every reward would be 0.
