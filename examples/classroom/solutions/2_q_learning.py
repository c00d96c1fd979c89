# %% [markdown]
# # 2. Q-learning on one pile
#
# A whole game lasts thousands of ticks. `OnePile-v0` keeps one decision: **whether to slap before
# the card is seen**. It is small enough for a table, and for an exact answer to hold yours against.
#
# **Goals.** By the end of the hour you can
#
# - write Q-learning with ε-greedy exploration;
# - read a learned Q-table beside the exact one;
# - say why the step size must shrink.
#
# **The task.** A rival flips eight cards, of the ranks 2 to 7, one every 3 to 5 ticks of 100 ms.
# The pile can be slapped when it ends in a double (7 7) or a sandwich (5 3 5). The rival slaps on
# sight, and its hand takes 250 ms. So does yours, and a tie is settled by lot. If you collect the
# pile you earn its size. Each false slap costs 1. The episode ends when anyone collects.

# %%
import gymnasium
import numpy as np

from ers_env.one_pile import decode, grade, solve
from ers_training.lab import check, plot_grades, plot_q_tables, progress
from ers_training.lab.q_learning import check_choose, check_constant_step, check_update

# %% tags=["parameters"]
EPISODES = 100_000

# %% [markdown]
# ## Look before you learn
#
# An observation is one of 360 numbers. `decode` splits it into the cards in the `pile`, the `age`
# of the gap in ticks, whether the pile is `slappable`, and the ticks of `flight` that your hand has
# behind it. Action 0 waits, and 1 slaps. Here is an episode in which you slap on sight.

# %%
env = gymnasium.make("ers_env:OnePile-v0", latency_ms=250, burn=1)
observation, _ = env.reset(seed=2)
terminated = False
while not terminated:
    state = decode(observation)
    observation, reward, terminated, _, _ = env.step(int(state.slappable))
    print(state, "slap" if state.slappable else "wait", f"reward {reward:g}")

# %% [markdown]
# On the fourth card you and the rival both slapped at once. Your hand then flew for two more ticks,
# in which another slap does nothing. Both hands landed together, and you lost the draw of lots: the
# rival took the pile, so your reward is 0. Slapping on sight wins only half of these races.
#
# A policy is an array with an action for each observation. `grade` gives its exact mean return as
# a share of the best possible one, with no sampling noise. 0.95 passes.

# %%
best = solve(latency_ms=250, burn=1)
on_sight = np.array([decode(observation).slappable for observation in range(360)])
print(f"the optimum is {best.value:.4f} an episode")
print(f"slap on sight: {grade(on_sight):.3f}")
print(f"always slap:  {grade(np.ones(360, int)):.3f}")

# %% [markdown]
# Slapping on sight never costs a thing, and yet it fails. Something better exists.
#
# ## Exercise 1: explore
#
# With chance `epsilon`, return a random action. Otherwise return the one with the highest value.
# `rng.random()` draws from [0, 1), and `rng.integers(2)` draws 0 or 1.


# %%
def choose(values, epsilon, rng):
    """An action, given the Q-table's row for the current observation."""
    # BEGIN SOLUTION
    return rng.integers(2) if rng.random() < epsilon else values.argmax()
    # END SOLUTION


# %%
check_choose(choose)

# %% [markdown]
# ## Exercise 2: learn
#
# Move $Q(s, a)$ a share `step` of the way to its target. There is no discount, so the target is
# $r + \max_{a'} Q(s', a')$, or $r$ alone if the episode has ended.


# %%
def update(Q, observation, action, reward, after, terminated, step):
    """Change Q in place. `after` is the observation that followed the action."""
    # BEGIN SOLUTION
    target = reward if terminated else reward + max(Q[after])
    Q[observation, action] += step * (target - Q[observation, action])
    # END SOLUTION


# %%
check_update(update)

# %% [markdown]
# ## Train
#
# The step size falls with the number of times that this action was tried in this state.
#
# Each cell of the plot is one state with a free hand. It shows Q(slap) − Q(wait): how much better
# it is to slap *now* than to wait for one tick and play on as well as possible. The policy slaps in
# the blue cells, and waits in the red. The columns on the left are blind slaps.


# %%
def q_learning(episodes, step_size, latency_ms=250, burn=1, epsilon=0.2, seed=0):
    """The Q-table, and a curve: the episode, the greedy policy's grade and the latest step."""
    assert callable(step_size), "step_size must be a function of the visits, as in the first run"
    env = gymnasium.make("ers_env:OnePile-v0", latency_ms=latency_ms, burn=burn)
    env.reset(seed=seed)
    rng = np.random.default_rng(seed + 1)
    Q, visits, curve = np.zeros((360, 2)), np.zeros((360, 2)), []
    for episode in progress(range(1, episodes + 1), "training"):
        observation, _ = env.reset()
        terminated = False
        while not terminated:
            action = int(choose(Q[observation], epsilon, rng))
            after, reward, terminated, _, _ = env.step(action)
            visits[observation, action] += 1
            step = step_size(visits[observation, action])
            update(Q, observation, action, reward, after, terminated, step)
            observation = after
        if episode % max(1, episodes // 25) == 0 or episode == episodes:
            curve.append((episode, grade(Q.argmax(axis=1), latency_ms, burn), step))
    return Q, curve


Q, falling = q_learning(EPISODES, lambda visits: visits**-0.7)
plot_q_tables({"learned": Q, "exact": best.q})

# %%
score = grade(Q.argmax(axis=1))
check(score >= 0.95, f"a grade of {score:.3f} against a pass mark of 0.95", "raise EPISODES.")

# %% [markdown]
# ## Exercise 3: a constant step
#
# Train again for as many episodes, with a step of 0.1 at every visit. Call the results
# `Q_constant` and `constant`.

# %%
Q_constant = constant = None
# BEGIN SOLUTION
Q_constant, constant = q_learning(EPISODES, lambda visits: 0.1)
# END SOLUTION

# %%
check_constant_step(Q_constant, constant, falling)
plot_grades({"step = visits^−0.7": falling, "step = 0.1": constant})
plot_q_tables({"learned with a constant step": Q_constant, "exact": best.q})

# %% [markdown]
# ## Questions
#
# 1. Where does the exact policy slap although it sees no pattern? Why not on smaller piles?
# 2. A blind slap at age 3 always meets the next card, as one at age 4 does, and is worth as much.
#    Why, then, is its cell only half as blue?
# 3. The learned table differs from the exact one in many cells, and passes all the same. Why?
# 4. Why does the constant step never settle?
# 5. Predict the best policy for a hand of 150 ms, and for one of 350 ms. Then run the next cell.

# %%
plot_q_tables({f"exact, {latency} ms": solve(latency_ms=latency).q for latency in (150, 350)})

# %% [markdown] tags=["answer"]
# ### Answers
#
# 1. At age 3 or 4, from 4 cards on. The next card makes a pattern one time in three. A blind hand
#    then wins the whole pile, where a slap on sight wins it half the time; otherwise it costs 1.
#    The gain grows with the pile and the cost does not. On 8 cards no card is left to come.
# 2. A hand sent at age 3 lands 550 ms into the gap, and the longest gap is 500 ms. It always meets
#    the next card, 50 or 150 ms after the flip, and so ahead of the rival. So Q(slap) is the
#    same. But waiting costs less at age 3: half the time the card has not come by age 4, and the
#    blind slap can still be made then.
# 3. Only the sign of the difference decides the action. Where it is near 0, the wrong sign costs
#    almost nothing, and some states are seldom reached.
# 4. A constant step averages only the last ten or twenty targets. One slap pays anything from −1 to
#    8, so the noise stays larger than the differences to be learned, and the maximum in the target
#    turns noise into optimism.
# 5. At 150 ms a slap on sight always wins, so no gamble pays. At 350 ms it always loses, so every
#    point comes from blind slaps: they begin on 2 cards, and a tick earlier.
