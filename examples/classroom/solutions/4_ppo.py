# %% [markdown]
# # 4. PPO on the whole game
#
# The whole game has too many states for a table, so a network takes its place, trained by proximal
# policy optimisation (PPO). Nobody tells it what a blind slap is.
#
# **Goals.** By the end of the hour you can
#
# - train an agent with Stable-Baselines3, and measure it;
# - find out what a network has learned, by watching it and by taking inputs away;
# - explain how a bad first policy can hold learning back.
#
# **One step for each event.** So far you chose at every tick of 100 ms, though most ticks bring no
# news. With `decide="event"`, a step lasts until a card falls, a pile is collected or a hand lands,
# and ten ticks at most. The action is a **plan**. Plan 0 waits, plan 1 slaps now, plan 2 slaps
# 100 ms from now, and so on up to plan 10. If something happens first, the plan lapses and you are
# asked again. It is the same game, in about a seventh of the steps.

# %%
import matplotlib.pyplot as plt
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecNormalize

from ers_agents import load_agent
from ers_env import Policy
from ers_training import evaluate
from ers_training.lab import check, plot_win_rates, progress, show_progress
from ers_training.lab.moments import sample_moments
from ers_training.lab.ppo import check_forget, check_logit, check_situations
from ers_training.learn import make_vec_env, save_policy

torch.set_num_threads(1)  # the network is small, and more threads only get in each other's way

# %% tags=["parameters"]
STEPS = 250_000
STEPS_FROM_EVEN_ODDS = 250_000
GAMES = 400

# %% [markdown]
# ## Exercise 1: a calm start
#
# The network gives each plan a score, its *logit*. A plan's chance is $e^\text{logit}$, divided by
# the sum of that over all eleven plans. At first every logit is near 0, so the network plans a slap
# ten times in eleven. Return the logit that gives plan 0 the chance `p`, while the others stay 0.


# %%
def logit_for(p):
    # BEGIN SOLUTION
    return np.log(10 * p / (1 - p))
    # END SOLUTION


# %%
check_logit(logit_for)

# %% [markdown]
# ## Train
#
# One network plays 256 tables, each against three `reflex` players. Its reward is the change in its
# share of the cards. After every 16 steps, PPO makes the plans that turned out better than expected
# a little likelier. Train twice: from a calm start, and from even odds for all plans.


# %%
class Record(BaseCallback):
    """Keeps the mean number of cards in the learner's hand, and shows how far training has come."""

    def __init__(self, steps):
        super().__init__()
        self.steps, self.curve = steps, []

    def _on_step(self):
        return True

    def _on_rollout_end(self):
        seen = self.training_env.unwrapped.layout.read(self.training_env.get_original_obs())
        self.curve.append((self.num_timesteps, seen["card_counts"][:, 0].mean()))
        show_progress("training", self.num_timesteps, self.steps)


def train(steps, first_wait_chance):
    env = make_vec_env(256, opponents="reflex", decide="event")
    model = PPO(
        "MlpPolicy",
        VecNormalize(env, gamma=0.95, epsilon=0.01),
        n_steps=16,
        batch_size=1024,
        n_epochs=2,
        learning_rate=lambda left: 0.003 * max(left, 0),
        gamma=0.95,
        gae_lambda=0.7,
        ent_coef=0.01,
        policy_kwargs={"activation_fn": torch.nn.ReLU},
        seed=0,
        device="cpu",
    )
    model.policy.action_net.bias.data[0] = float(logit_for(first_wait_chance))
    record = Record(steps)
    return model.learn(steps, record), record.curve


model, calm = train(STEPS, first_wait_chance=0.85)
_, hasty = train(STEPS_FROM_EVEN_ODDS, first_wait_chance=1 / 11)

plt.plot(*np.transpose(calm), label="a calm start")
plt.plot(*np.transpose(hasty), label="even odds")
plt.axhline(13, color="grey", linestyle=":", label="the deal")
plt.xlabel("steps")
plt.ylabel("mean cards in hand")
plt.legend()
plt.show()

# %% [markdown]
# In training the agent draws its plans at random, and pays for that. The saved policy always
# takes its likeliest plan. The file can enter the class tournament as it is.

# %%
save_policy(model, "my_agent.safetensors")
agent = load_agent("my_agent.safetensors")
results = {"PPO": evaluate(agent, against="reflex", games=GAMES)["results"][0]}
low = results["PPO"]["win_rate_ci"][0]
check(low > 0.75, f"at least {low:.3f} of games won, where 0.75 passes", "raise STEPS.")

# %% [markdown]
# ## Exercise 2: what did it learn?
#
# Take moments from games among players who slap on sight, and ask the network what it would plan.
# In each of them a gap has just begun, and the seat has cards and a free hand.

# %%
layout, moments = model.env.unwrapped.layout, sample_moments()
moments = moments[layout.read(moments)["age"] == 0]
inputs = torch.as_tensor(model.env.normalize_obs(moments))
plan_chances = model.policy.get_distribution(inputs).distribution.probs.detach().numpy()

# %% [markdown]
# Sort such moments into four situations. Each is an array of booleans, and the last three hold
# only while the pile cannot be slapped. Use `slappable`, `next_known` and `next_chance`. A known
# card has a chance of 0 or 1.


# %%
def situations_in(seen):
    situations = {"the pile can be slapped": seen["slappable"]}
    # Add "the next card will match", "the next card will not match" and "the next card is unknown".
    # BEGIN SOLUTION
    known = seen["next_known"] & ~seen["slappable"]
    situations["the next card will match"] = known & (seen["next_chance"] == 1)
    situations["the next card will not match"] = known & (seen["next_chance"] == 0)
    situations["the next card is unknown"] = ~seen["next_known"] & ~seen["slappable"]
    # END SOLUTION
    return situations


# %%
check_situations(situations_in)

# %%
situations = situations_in(layout.read(moments))
_, panels = plt.subplots(len(situations), sharex=True, sharey=True, figsize=(7, 5.5))
for panel, (name, rows) in zip(panels, situations.items(), strict=True):
    panel.bar(["wait", *map(str, range(0, 1000, 100))], plan_chances[rows].mean(axis=0))
    panel.set(title=name, ylabel="chance")
plt.xlabel("the plan: wait, or slap after so many ms")
plt.show()

# %% [markdown]
# ## Exercise 3: take its memory away
#
# A plot shows what goes together with a slap. To show what the agent *needs*, change its input and
# play again. Return a copy of the observations in which the field `next_chance` is 0. There is a
# row for each table, and the field's columns are `layout.slices["next_chance"]`.


# %%
def forget(observations):
    # BEGIN SOLUTION
    changed = observations.copy()
    changed[:, layout.slices["next_chance"]] = 0
    return changed
    # END SOLUTION


# %%
check_forget(forget)


# %%
class Forgetful(Policy):
    def start(self, public):
        super().start(public)
        agent.start(public)

    def plan(self, observations, ids):
        return agent.plan(forget(observations), ids)


others = {"PPO without next_chance": Forgetful(), "counter": "counter", "gambler": "gambler"}
for name in progress(list(others), "measuring"):
    results[name] = evaluate(others[name], against="reflex", games=GAMES)["results"][0]
plot_win_rates(results)

# %% [markdown]
# ## Questions
#
# 1. Describe the learned policy in two sentences. How does it differ from your best one in the
#    first notebook? Has it missed anything, and if so, why?
# 2. When the next card will match, why does it not slap at once?
# 3. What happens to the agent that starts at even odds, and why does that slow its learning?
# 4. Does the last plot show that no policy can do well without `next_chance`?
# 5. A game lasts well over a thousand steps, and `gamma=0.95` looks about 20 ahead. Why is that
#    enough? What would you expect from `reward="win"`, which pays only at the end?

# %% [markdown] tags=["answer"]
# ### Answers
#
# 1. It slaps blind, about 500 ms into the gap, when it knows that the next card will match. In this
#    run it has not learned to slap on sight, though that is free. That needs one plan out of
#    eleven and wins only one race in four, so it is hard to find, and counting wins without it. A
#    high win rate does not show that a policy is the best one.
# 2. The hand takes about 450 ms and the card comes after 600 to 900. A hand sent at once lands
#    before the flip, and burns a card.
# 3. It burns its hand within seconds. Without cards, one false slap locks it out until the next
#    collection, and there its plans change nothing, so its data says little about any of them.
#    A policy chooses its own training data.
# 4. No. It shows that *this* network relies on the field, and the changed input is unlike any that
#    it was trained on. `gambler` never reads the field and still wins well over a fair share.
# 5. The reward for cards comes within a step or two of the slap that earned it, and over a game it
#    adds up to the reward for winning. With `"win"`, 250,000 steps on 256 tables would see few
#    games end, and almost every reward would be 0.
