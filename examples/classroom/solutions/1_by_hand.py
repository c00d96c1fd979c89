# %% [markdown]
# # 1. A policy by hand
#
# In Egyptian Rat Screw four players take turns to flip cards onto a pile. When it ends in a
# **double** (7 7) or a **sandwich** (5 8 5), the first hand to land on it takes it. A false slap
# burns a card. A J, Q, K or A is a challenge: the next player has 1, 2, 3 or 4 flips to answer with
# another, or the pile goes to the challenger. Whoever holds all 52 cards wins.
#
# The wait from one card to the next is called the **gap**. It lasts 600 to 900 ms, and nobody knows
# just how long. Every 100 ms, which is one **tick**, you choose to wait or to slap. Your hand lands
# about 450 ms later, whatever has happened since.
#
# **Goals.** By the end of the hour you can
#
# - write a policy as a function of what a player sees;
# - measure it, and say how sure you are;
# - beat opponents whose hands are just as quick as yours.

# %%
import gymnasium

from ers_training import evaluate
from ers_training.lab import hand_in, plot_win_rates, progress, watch
from ers_training.lab.by_hand import check_best, check_form, check_gamble, check_on_sight

# %% tags=["parameters"]
GAMES = 1000
MIN_PILES = [2, 4, 6, 8, 12, 20]

# %% [markdown]
# ## Watch a game
#
# Here are four players who slap as soon as they see a pattern. We call that policy `reflex`. Watch
# until a few piles have been slapped, and use the buttons to pause, to step, or to jump to a slap.
# To play a game yourself, open the handout's `play.html`.

# %%
watch("reflex", seed=3)

# %% [markdown]
# ## What a player sees
#
# Sit in seat 0, and wait until the pile can be slapped. `layout.read` gives an observation's fields
# by name, in cards and milliseconds. `age` is how long the present gap has lasted.

# %%
env = gymnasium.make("ers_env:ERS-v0", opponents="reflex", render_mode="ansi")
layout = env.unwrapped.layout
observation, _ = env.reset(seed=3)
while not layout.read(observation)["slappable"]:
    observation, *_ = env.step(0)
print(env.render())

seen = layout.read(observation)
for name in "slappable", "pile_count", "age", "latency_mean", "longest_gap", "collect_next":
    print(f"{name:13} {seen[name]!s:6} {layout.fields[name].about}")

# %% [markdown]
# ## Exercise 1: slap on sight
#
# A policy plays many tables at once. Each field is an array with a row for each, and you return an
# array that is true where you slap. So write `&`, `|` and `~` for *and*, *or* and *not*, with
# brackets round each comparison: `(seen["age"] > 200) & ~seen["collect_next"]`.


# %%
def on_sight(seen):
    """Slap whenever the pile can be slapped."""
    # BEGIN SOLUTION
    return seen["slappable"]
    # END SOLUTION


# %%
check_on_sight(on_sight)

# %% [markdown]
# `evaluate` seats it against three `reflex` players, who do just the same. So its true win rate is
# one in four, and any other figure is noise.

# %%
result = evaluate(on_sight, against="reflex", games=40)["results"][0]
print({key: result[key] for key in ("games", "win_rate", "win_rate_ci", "median_ticks")})

# %% [markdown]
# Exactly 0.25, from 40 games? Each deal is played four times, once from every seat, so the luck of
# the cards cancels. Four equal players then play the same game four times, and you sit in the
# winner's seat once. For unequal players some noise remains.
#
# Then why is the 95% interval, `win_rate_ci`, as wide as [0.08, 0.56]? *We* know that the players
# are equal, but `evaluate` knows only how ten deals came out. Ten deals that agree cannot rule out
# others on which a policy does much better or worse. More deals narrow the interval.
#
# ## Exercise 2: slap blind
#
# A hand that leaves *before* the flip lands before anyone who waited to look. Return a policy that
# slaps on sight, and also blind when all of these hold:
#
# - the pile has at least `min_pile` cards;
# - a hand sent now would land after the next flip: `age + latency_mean > longest_gap`;
# - the next move is a flip, not a collection.


# %%
def gamble_from(min_pile):
    def gamble(seen):
        # BEGIN SOLUTION
        after_flip = seen["age"] + seen["latency_mean"] > seen["longest_gap"]
        worth_it = seen["pile_count"] >= min_pile
        return seen["slappable"] | (worth_it & after_flip & ~seen["collect_next"])
        # END SOLUTION

    return gamble


# %%
check_gamble(gamble_from)

# %% [markdown]
# ## How many games are enough?
#
# Measure one policy several times, with few games and with many.

# %%
sizes = [(20, 1), (20, 2), (20, 3), (GAMES // 10, 4), (GAMES, 5)]
measured = {
    f"{games} games, seed {seed}": evaluate(gamble_from(8), games=games, seed=seed)["results"][0]
    for games, seed in progress(sizes, "measuring")
}
plot_win_rates(measured)

# %% [markdown]
# ## Which threshold?

# %%
measured = {
    f"min_pile={min_pile}": evaluate(gamble_from(min_pile), games=GAMES)["results"][0]
    for min_pile in progress(MIN_PILES, "measuring")
}
plot_win_rates(measured)

# %% [markdown]
# Policies that are measured in one call get the same deals, and `differences` compares them deal by
# deal. If that interval holds 0, these games have not told the two apart.

# %%
print("Playing both…")
(row,) = evaluate([gamble_from(8), gamble_from(12)], games=GAMES // 2)["differences"]
low, high = row["difference_ci"]
print(f"8 minus 12: {row['difference']:+.3f} [{low:+.3f}, {high:+.3f}]")

# %% [markdown]
# ## Exercise 3: your best
#
# Piles are picked up unshuffled, so a player with a good memory often knows the next card. Read the
# fields below, and write a policy that wins most games.

# %%
for name, field in layout.fields.items():
    print(f"{name:20} {field.shape or ''!s:8} {field.about}")


# %%
def policy(seen):
    # BEGIN SOLUTION
    after_flip = seen["age"] + seen["latency_mean"] > seen["longest_gap"]
    return seen["slappable"] | ((seen["next_chance"] > 0.5) & after_flip)
    # END SOLUTION


# %% [markdown]
# The check uses deals that you have not tuned on, and the *lower* end of the interval.

# %%
check_form(policy)
print(f"Playing {GAMES} games…")
result = evaluate(policy, games=GAMES, seed=2718)["results"][0]
plot_win_rates({"your policy": result})
check_best(policy, result)

# %% [markdown]
# Watch it play. When does its hand leave?

# %%
watch(policy)

# %% [markdown]
# ## Questions
#
# 1. How does the width of an interval change with the number of games? How many games would tell
#    a win rate of 0.30 from one of 0.31?
# 2. Why is a low `min_pile` bad? Why does a high one come back towards 0.25?
# 3. You try fifty policies on one seed, and report the best one's win rate. What is wrong?
# 4. Would your policy do as well against three copies of itself? Try `against=policy`.

# %% [markdown] tags=["answer"]
# ### Answers
#
# 1. It shrinks as one over the square root: a hundred times the games for one more digit. At 0.3,
#    1,000 games give about ±0.03, so ±0.005 takes over 30,000.
# 2. A blind slap meets a pattern about one time in eight, and burns a card otherwise, so a small
#    pile does not repay it. Large piles are rare: with a high threshold the policy seldom gambles,
#    and is a reflex player again.
# 3. The best of fifty noisy figures is partly the luckiest, so it is too high. Choose on one seed
#    and report on another, as the last check does.
# 4. No. Against its own copies every policy wins one game in four. A win rate describes a policy
#    *and* its opponents. Against others who also remember, timing decides: a hand that leaves
#    earlier wins more races, and more often lands before the flip.

# %% [markdown]
# ## A better hand-in
#
# In the class tournament your rivals will remember the cards too. `counter` is such a player. It
# slaps on sight, and also blind when it knows that the next card will make a pattern. The obvious
# policy for exercise 3 does much the same, so it wins only a fair share against three of them.

# %%
print("Playing against counter…")
result = evaluate(policy, against="counter", games=GAMES // 2)["results"][0]
plot_win_rates({"your policy, against counter": result})

# %% [markdown]
# There are two ways to do better. Change `policy`, and run its cell and the one above again.
#
# - **Timing.** When everyone knows that a pattern is coming, the first hand after the flip wins. A
#   hand that leaves a tick earlier usually lands first, but sometimes too soon, and burns a card.
#   Try other values of `age`, and let the size of the pile decide how much risk to take.
# - **Planning.** A false slap burns your top card, so it changes which card you flip next. If a
#   plain card lies on your jack, burning it can win a challenge. `own_letters` shows where your
#   letter cards are. For more, set `policy.observation = "lookahead"`: the field `line_end` then
#   says who would take this pile after 0, 1, 2 or 3 false slaps. The manual's page "Planning" has
#   a short rule that uses it.
#
# ## Hand it in
#
# Put your name in the next cell. It writes `policy` to a file, with the imports, values and
# functions that it uses, and tries the file as the tournament will. Hand in that file, and not the
# notebook. On a hosted notebook, download it from the list of files.

# %%
hand_in("your name", globals())
