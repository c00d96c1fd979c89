# %% [markdown]
# # 5. A rival who learns too
#
# So far your opponents stood still. Now the rival knows what you know, and adapts. The game is
# **the race** for one card, so small that we can say exactly how far a strategy is from perfect.
#
# **Goals.** By the end of the hour you can
#
# - compute a best response, and with it a strategy's exploitability;
# - explain why two players who each answer the other's last move never settle;
# - reach an equilibrium by self-play.
#
# **The race.** The pile has four cards. Both players know that the next one will make a pattern,
# and that it falls after 600, 700, 800 or 900 ms. A hand takes about 450 ms, give or take 85, and
# the rival cannot see it fly. One that lands before the card burns a card, and may be sent again.
# The first to land after it takes the pile, the new card and all burnt cards. Your reward is half
# the difference between the cards that you gain and those that your rival gains.

# %%
import matplotlib.pyplot as plt
import numpy as np

from ers_env import race
from ers_training.lab import check, plot_mixes, plot_payoffs, progress
from ers_training.lab.self_play import check_best_response, check_next_plan, check_slap_from

# %% tags=["parameters"]
ROUNDS = 3000

# %% [markdown]
# ## Exercise 1: a fixed time
#
# A **strategy** is a function from what a player sees to the chance of slapping now, and true
# counts as 1. It is asked every 100 ms while the hand is free, about many races at once.
# `seen["age"]` is an array of the milliseconds that have passed. Return a strategy that slaps
# whenever at least `ms` have passed, and so sends a burnt hand again at once.


# %%
def slap_from(ms):
    def strategy(seen):
        # BEGIN SOLUTION
        return seen["age"] >= ms
        # END SOLUTION

    return strategy


# %%
check_slap_from(slap_from)

# %% [markdown]
# Pick the time that you think is best, and race two rivals. One slaps from 500 ms. The other,
# `slap_from(900)`, waits to see the card, which has always fallen by then.
#
# Each line below has a mark for each tick: `>` where a hand leaves, `x` where it lands too soon and
# burns a card, and `.` otherwise. It ends with `|` as the card falls. Nothing is left to choose
# then: a free hand slaps the pattern by itself. So the rival who waits has only dots.

# %%
MY_MS = 400  # 0, 100, 200, and so on up to 900
env = race.parallel_env(render_mode="ansi")
for rival_ms in 500, 900:
    players = {"player_0": slap_from(MY_MS), "player_1": slap_from(rival_ms)}
    print(f"Against {rival_ms} ms, your exact mean reward is {race.value(*players.values()):+.2f}.")
    for seed in range(3):
        views, _ = env.reset(seed=seed)
        while env.agents:
            seen = {name: env.layout.read(views[name][None]) for name in players}  # one race each
            views, rewards, *_ = env.step(
                {name: int(players[name](seen[name])[0]) for name in seen}
            )
        mine, theirs = (line.split()[1] for line in env.render().splitlines())
        print(f"  you   {mine}|  reward {rewards['player_0']:+}\n  rival {theirs}|\n")

# %% [markdown]
# ## Every time against every other
#
# Call each fixed time a **plan**, and number them from 0. `payoffs[i, j]` is your mean reward when
# you play plan `i` and the rival plays plan `j`. What you win, the rival loses. So to answer a
# rival's time, go down its column and find the highest number.

# %%
TIMES = np.arange(0, 1000, 100)
payoffs = np.array(
    [
        [race.value(slap_from(mine), slap_from(theirs)) for theirs in TIMES]
        for mine in progress(TIMES, "racing")
    ]
)
plot_payoffs(payoffs)

# %% [markdown]
# ## Exercise 2: a best response
#
# A **mix** is an array with a chance for each plan. The player draws a plan from it before each
# race. A **best response** is the plan with the highest mean reward against the rival's mix.
# Return its number. For arrays, `matrix @ vector` sums each row of the matrix, weighted by the
# vector.


# %%
def best_response(payoffs, mix):
    # BEGIN SOLUTION
    return (payoffs @ mix).argmax()
    # END SOLUTION


# %%
check_best_response(best_response)

# %% [markdown]
# What a best response earns against a strategy is that strategy's **exploitability**. Begin with
# your time, and let each player in turn answer the other's last plan.

# %%
always = np.eye(len(TIMES))  # always[i] is the mix that has only plan i
plan = MY_MS // 100
for _ in range(7):
    answer = best_response(payoffs, always[plan])
    print(f"{TIMES[plan]} ms loses {payoffs[answer, plan]:.2f} cards a race to {TIMES[answer]} ms")
    plan = answer

# %% [markdown]
# Every fixed time can be beaten, and the answers go round in a circle.
#
# ## Exercise 3: self-play
#
# In **fictitious play**, a player answers *all* that the rival has played so far, and not only its
# last plan. `played` lists the numbers of the plans so far, oldest first. Return the best response
# to the mix in which each plan's chance is its share of that list. `np.bincount` counts how often
# each number occurs, and takes a `minlength`.


# %%
def next_plan(payoffs, played):
    # BEGIN SOLUTION
    counts = np.bincount(played, minlength=len(payoffs))
    return best_response(payoffs, counts / len(played))
    # END SOLUTION


# %%
check_next_plan(next_plan)

# %% [markdown]
# Both seats are alike, so one player can learn against its own past.

# %%
played = [MY_MS // 100]
for _ in progress(range(ROUNDS), "playing"):
    played.append(next_plan(payoffs, played))

rounds = np.arange(1, len(played) + 1)
mixes = always[played].cumsum(axis=0) / rounds[:, None]  # the average, after each round
plt.loglog(rounds, payoffs.max(axis=0)[played], label="the latest plan")
plt.loglog(rounds, (mixes @ payoffs.T).max(axis=1), label="the average of all plans so far")
plt.xlabel("rounds of self-play")
plt.ylabel("exploitability, in cards")
plt.legend()
plt.show()

# %% [markdown]
# ## The exact grade
#
# A mix that nothing can beat is an **equilibrium**. Your best responses chose among ten plans, but
# a real rival may also react to a burn. `race.exploitability` allows it every strategy there is.
# It needs your mix as a strategy: the chance of slapping *now*, if the hand has not left yet.


# %%
def as_strategy(mix):
    now_or_later = mix[::-1].cumsum()[::-1]
    chance_now = mix / np.maximum(now_or_later, 1e-9)

    def strategy(seen):
        has_burnt = seen["sent"].any(axis=-1)
        return np.where(has_burnt, 1, chance_now[seen["age"].astype(int) // 100])

    return strategy


# %%
exact = race.solve().first_hand[0]
plot_mixes({"your self-play": mixes[-1], "the exact equilibrium": exact})
score = race.exploitability(as_strategy(mixes[-1]))
check(score < 0.02, f"an exploitability of {score:.3f}, where under 0.02 passes", "raise ROUNDS.")

# %% [markdown]
# ## Questions
#
# 1. Why does 300 ms beat 400, and why does 500 ms beat 300?
# 2. Self-play has converged, and yet its latest plan is as easy to beat as ever. What does that
#    mean for a network that trains against its own latest copy?
# 3. What does each plan earn against your final mix? Print `payoffs @ mixes[-1]`, and explain it.
# 4. Against a rival who always waits for the card, is the equilibrium the best that you can do?
# 5. Predict the equilibrium for a pile of 1, and for one of 12. Then run the next cell.

# %%
plot_mixes({f"a pile of {pile}": race.solve(pile=pile).first_hand[0] for pile in (1, 4, 12)})

# %% [markdown] tags=["answer"]
# ### Answers
#
# 1. A hand that leaves 100 ms earlier usually lands first, and against 400 ms that is worth the
#    extra burns. But a hand sent at 300 ms lands before the card about half the time. One sent at
#    500 ms seldom does, and is then far ahead of the second try, with a burnt card in the prize.
# 2. Only the average converges. A network that answers only its latest copy can circle for ever, as
#    the plans did. Remedies are to train against past copies too, or to reward it for staying
#    random, with an entropy bonus.
# 3. The three plans in the mix all earn about 0, and every other loses. If one earned more, the
#    rival would play only that. So your chances are set to leave the *rival* nothing to prefer.
# 4. No. Always slapping at 500 ms earns 1.96 against that rival, and the mix earns about 1.7. An
#    equilibrium cannot be beaten, but it does not punish a weak rival as hard as possible.
# 5. On one card a burn costs too much beside the prize, and 400 ms alone is an equilibrium. On 12
#    cards a burn hardly matters, so the hand mostly leaves at 300 ms, and else at 500 to beat that.
