# %% [markdown]
# # 3. Delay breaks the Markov property
#
# A state is **Markov** if it says all that the past can say about the future. Q-learning relies on
# that. When actions take effect late, the table alone is no such state: a hand may be on its way.
#
# **Goals.** By the end of the hour you can
#
# - show from data that an observation is not Markov;
# - tell a policy that cannot be *learned* from one that cannot be *expressed*;
# - mend an observation with a little memory.
#
# The task is `OnePile-v0` again, with a slow hand: 350 ms to the rival's 250. A slap chosen now
# lands during the fourth tick, counting this one. Slapping on sight always loses the race.

# %%
from itertools import product

import gymnasium
import matplotlib.pyplot as plt
import numpy as np

from ers_env import SLAP, WAIT
from ers_env.one_pile import decode, encode, grade, solve
from ers_training.lab import check, plot_grades, progress
from ers_training.lab.delay import check_hide, check_no_flight, check_remember

LATENCY_MS = 350


def make_env():
    return gymnasium.make("ers_env:OnePile-v0", latency_ms=LATENCY_MS, burn=1)


# %% tags=["parameters"]
EPISODES = 30_000

# %% [markdown]
# ## The past shows through
#
# Play at random, and keep the ticks on which the table looks the same: three cards, no pattern,
# age 1. If that were a Markov state, what you did on earlier ticks could not predict the reward.

# %%
env, rng = make_env(), np.random.default_rng(0)
pasts, rewards = [], []
for episode in progress(range(3000), "playing"):
    observation, _ = env.reset(seed=episode)
    actions, terminated = [], False
    while not terminated:
        pile, age, slappable, _ = decode(observation)
        actions.append(int(rng.random() < 0.1))
        observation, reward, terminated, _, _ = env.step(actions[-1])
        if (pile, age, slappable) == (3, 1, False):
            pasts.append(actions[::-1][:6])
            rewards.append(reward)

pasts, rewards, lags = np.array(pasts), np.array(rewards), np.arange(6)
for action, name, shift in (WAIT, "waited", -0.2), (SLAP, "slapped", 0.2):
    means = [rewards[pasts[:, lag] == action].mean() for lag in lags]
    plt.bar(lags + shift, means, width=0.4, label=f"it {name} then")
plt.xlabel("ticks ago")
plt.ylabel("mean reward on this tick")
plt.title("One table, and different futures")
plt.legend()
plt.show()

# %% [markdown]
# ## Exercise 1: hide a part
#
# Return the observation with the named parts set to 0. `decode(observation)._asdict()` gives the
# parts by name, and `encode(**parts)` puts them together again.


# %%
def hide(observation, names):
    """`names` is a list such as ["flight"] or ["flight", "age"]."""
    # BEGIN SOLUTION
    return encode(**decode(observation)._asdict() | dict.fromkeys(names, 0))
    # END SOLUTION


# %%
check_hide(hide)

# %% [markdown]
# ## See what is lost
#
# This is the Q-learning of the last notebook. `grade` wants an action for each *true* observation,
# so the learner's table is read through `shown`, which lists what it sees in place of each.


# %%
def hiding(names):
    """The environment with parts hidden, and what it shows for each true observation."""
    shown = [hide(observation, names) for observation in range(360)]
    env = make_env()
    return gymnasium.wrappers.TransformObservation(env, shown.__getitem__, None), shown


def q_learning(env, shown, seed=0):
    """The greedy policy's grade along the way."""
    env.reset(seed=seed)
    rng = np.random.default_rng(seed + 1)
    Q, visits, curve = np.zeros((360, 2)), np.zeros((360, 2)), []
    for episode in progress(range(1, EPISODES + 1), "training"):
        seen, _ = env.reset()
        terminated = False
        while not terminated:
            action = rng.integers(2) if rng.random() < 0.2 else Q[seen].argmax()
            after, reward, terminated, _, _ = env.step(action)
            target = reward if terminated else reward + max(Q[after])
            visits[seen, action] += 1
            Q[seen, action] += visits[seen, action] ** -0.7 * (target - Q[seen, action])
            seen = after
        if episode % max(1, EPISODES // 20) == 0:
            curve.append((episode, grade(Q.argmax(axis=1)[shown], LATENCY_MS)))
    return curve


curves = {
    "sees all": q_learning(*hiding([])),
    "flight hidden": q_learning(*hiding(["flight"])),
    "age hidden": q_learning(*hiding(["age"])),
}
plot_grades(curves)

# %% [markdown]
# Both fail, for different reasons. Ask what the *best* policy could do with what is left.
#
# ## Exercise 2: the best without `flight`
#
# `best.policy` has the optimal action for each observation. Make `no_flight`: an array of 360
# actions that does, whatever the flight, what `best.policy` does with a free hand.

# %%
best = solve(LATENCY_MS)
no_flight = None
# BEGIN SOLUTION
no_flight = best.policy[[hide(observation, ["flight"]) for observation in range(360)]]
# END SOLUTION

# %%
check_no_flight(no_flight, best.policy)
print(f"without flight, it has a grade of {grade(no_flight, LATENCY_MS):.3f}")

# %% [markdown]
# Without `age`, a free hand can only choose on which piles to slap blind. No card follows the
# eighth, which leaves the piles of 0 to 7 cards, and 256 policies. Try them all.

# %%
grades = []
for choices in progress(list(product([WAIT, SLAP], repeat=8)), "grading"):
    blind = [*choices, WAIT]
    policy = [WAIT if s.slappable else blind[s.pile] for s in map(decode, range(360))]
    grades.append(grade(policy, LATENCY_MS))
print(f"without age, the best of {len(grades)} policies has a grade of {max(grades):.3f}")

# %% [markdown]
# ## Exercise 3: mend it
#
# Now both parts are hidden. Rebuild them from what the learner has seen and done:
#
# - a new gap begins whenever the size of the pile changes;
# - a slap sends the hand only if it is free, and it is free again four ticks after it left.


# %%
class Remember(gymnasium.Wrapper):
    """Keeps its own `age` and `flight`, and puts them into the observation."""

    def reset(self, **kwargs):
        self.pile = self.age = self.flight = 0
        return self.env.reset(**kwargs)

    def step(self, action):
        observation, reward, terminated, truncated, info = self.env.step(action)
        pile, _, slappable, _ = decode(observation)
        # Update self.age, self.flight and self.pile.
        # BEGIN SOLUTION
        self.age = self.age + 1 if pile == self.pile else 0
        if self.flight > 0 or action == SLAP:
            self.flight = (self.flight + 1) % 4
        self.pile = pile
        # END SOLUTION
        if not terminated:
            observation = encode(pile, self.age, slappable, self.flight)
        return observation, reward, terminated, truncated, info


# %%
mended = Remember(hiding(["flight", "age"])[0])
check_remember(mended, make_env())

# %%
curves["both hidden, with memory"] = q_learning(mended, list(range(360)), seed=1)
plot_grades(curves)
score = curves["both hidden, with memory"][-1][1]
check(score >= 0.95, f"a grade of {score:.3f} against a pass mark of 0.95", "raise EPISODES.")

# %% [markdown]
# ## Questions
#
# 1. In the first plot, why is it the action of three ticks ago that matters most? Why does a slap
#    four or five ticks ago *help*?
# 2. An optimal policy exists that ignores `flight`. Why does Q-learning not find it?
# 3. Would more episodes help the learner without `age`? Would a better algorithm?
# 4. A common cure for delay is to add the last few actions to the state. Are the last three enough
#    to rebuild `flight` here?
# 5. In the whole game each slap's latency is drawn afresh. What would `Remember` need then?

# %% [markdown] tags=["answer"]
# ### Answers
#
# 1. A hand sent three ticks ago lands on this tick, on a pile without a pattern, and costs 1. A
#    hand that was sent earlier still was busy three ticks ago, so it cannot be landing now.
# 2. Its one-step target needs the next state to carry the consequence of the action. With `flight`
#    hidden, the next observation is the same after a slap and after a wait, and so is the reward.
#    The two actions get the same target, up to noise, and the greedy choice is little better than a
#    coin. Methods that credit whole returns, such as Monte Carlo policy gradients, can still learn.
# 3. Hardly. The search shows that no fixed choice for each observation comes near the pass mark
#    without `age`, however it is found. The slap must be timed, which takes a clock or a memory.
# 4. No. A slap does nothing while the hand is busy, so after a long run of slaps the flight depends
#    on when the run began. The last three slaps that *sent* the hand are enough.
# 5. A signal that its hand has landed, as it can no longer count on four ticks. The time flown then
#    gives a probability of landing, not a certainty. The game's own observation has `flight`.
