"""Answers that students are likely to give, each with words that its hint must hold.

An answer takes the place of the solution in its notebook's exercise.
"""

SIGHT = 'seen["slappable"]'
LARGE = '(seen["pile_count"] >= min_pile)'
LATE = '(seen["age"] + seen["latency_mean"] > seen["longest_gap"])'
FLIP = '~seen["collect_next"]'
SURE = '(seen["next_chance"] == 1)'


def gamble(large=LARGE, late=LATE, flip=FLIP):
    return f"return {SIGHT} | ({' & '.join(part for part in (large, late, flip) if part)})"


BY_HAND = [
    {
        f"if {SIGHT}:\n    return 1\nreturn 0": "Use &, | and ~",
        SIGHT: "returns nothing",
        f"return {SIGHT}.any()": "one answer for each table",
        f"return {SIGHT} * 1.0": "true or false",
        f"return {SIGHT} * 2": "true or false",
        f"return ~{SIGHT}": "wrong way round",
        'return seen["pile_count"] >= 2': "without a pattern",
        'return seen["age"] < 0': "never slaps",
        f'return {SIGHT} & (seen["age"] > 200)': "waits before it slaps",
    },
    {
        f"return {LARGE} & {LATE} & {FLIP}": "alone must be enough",
        f"return {SIGHT}": "never slaps blind",
        f"return {SIGHT} & {LARGE} & {LATE} & {FLIP}": "never slaps blind",
        f"return {SIGHT} or ({LARGE} and {LATE})": "Use &, | and ~",
        gamble(large=LARGE[1:-1]): "brackets",
        f"return {SIGHT} | {LARGE} | {LATE} | {FLIP}": "Join the three with &",
        gamble(late=LATE.replace(' + seen["latency_mean"]', "")): "each condition can be true",
        f"return ({SIGHT} | ({LARGE} & {LATE})) & {FLIP}": "put it inside the brackets",
        f"return ({SIGHT} | ({LARGE} & {FLIP})) & {LATE}": "alone must be enough",
        gamble(large=None): "smaller piles",
        gamble(large=LARGE.replace(">=", "<=")): "smaller piles",
        gamble(large=LARGE.replace(">=", ">")): "exactly 4",
        gamble(large=LARGE.replace("min_pile", "8")): "Use `min_pile`",
        gamble(late=None): "too early",
        gamble(late=LATE.replace("longest", "shortest")): "too early",
        gamble(late=LATE.replace(">", "<")): "too early",
        gamble(late='(seen["age"] >= seen["shortest_gap"])'): "later than it could",
        gamble(flip=None): "about to be collected",
        gamble(flip=FLIP[1:]): "about to be collected",
    },
    {
        f"return {SIGHT}": "Look at `next_chance`",
        gamble(large='(seen["pile_count"] >= 8)'): "Look at `next_chance`",
        f'return {SIGHT} | (seen["next_known"] & {LATE})': "not that it matches",
        f"return {SIGHT} | {SURE}": "timing is off. It slaps 0 ms into the gap: too early",
        f'return {SIGHT} | ({SURE} & (seen["age"] >= 800))': "800 ms into the gap: too late",
        f"return {SIGHT} & {SURE}": "with |, not &",
        f'return {SIGHT} | ((seen["next_chance"] < 0.5) & {LATE})': "sure to match",
        f'return {SIGHT} | ({SURE} & {LATE} & (seen["pile_count"] >= 8))': "sure matches go",
        f'return {SIGHT} | (seen["next_chance"] & {LATE})': "Compare the number with something",
        f"return {SIGHT} or {SURE}": "Use &, | and ~",
    },
]

CHOOSE = "return rng.integers(2) if rng.random() < epsilon else values.argmax()"
TARGET = "target = reward if terminated else reward + Q[after].max()\n"
MOVE = "Q[observation, action] += step * (target - Q[observation, action])"
UPDATE = TARGET + MOVE
TRAIN = "Q_constant, constant = q_learning(EPISODES, lambda visits: 0.1)"

Q_LEARNING = [
    {
        "return values.argmax()": "never explores",
        "return rng.integers(2)": "Use the argument `epsilon`",
        CHOOSE.replace("epsilon", "0.2"): "Use the argument `epsilon`",
        CHOOSE.replace("<", ">"): "wrong way round",
        CHOOSE.replace("argmax", "max"): "not the action that has it",
        CHOOSE.replace("argmax", "argmin"): "lower value",
        CHOOSE.replace("values.argmax()", "1"): "lower value",
        CHOOSE.replace("rng.integers(2)", "values.argmin()"): "may be either one",
        CHOOSE.replace("integers(2)", "integers(1)"): "equally often",
        CHOOSE.replace("integers(2)", "random()"): "whole number 0 or 1",
        CHOOSE.replace("rng.random()", "rng.integers(2)"): "not 10%",
        CHOOSE.replace("rng.integers", "np.random.randint"): "Use `rng`",
        "if rng.random() < epsilon:\n    return rng.integers(2)": "returns nothing",
    },
    {
        UPDATE.replace("Q[after].max()", "Q.max()"): "whole table",
        UPDATE.replace("Q[after]", "Q[observation]"): "begins at `after`",
        UPDATE.replace("Q[after].max()", "Q[after, action]"): "maximum of that row",
        UPDATE.replace("max()", "mean()"): "averages",
        UPDATE.replace("max()", "argmax()"): "not its argmax",
        UPDATE.replace("Q[after].max()", "max(0, *Q[after])"): "below 0",
        UPDATE.replace("+ Q[after]", "+ 0.99 * Q[after]"): "no discount",
        UPDATE.replace("reward + ", ""): "leaves out the reward",
        UPDATE.replace("reward if terminated else ", ""): "past the end",
        UPDATE.replace("if terminated", "if not terminated"): "wrong way round",
        UPDATE.replace("reward if", "0 if"): "last reward still counts",
        UPDATE.replace("step", "0.5"): "does not depend on `step`",
        TARGET + "Q[observation, action] = target": "does not depend on `step`",
        TARGET + "Q[observation, action] += step * target": "difference",
        TARGET + "Q[observation, action] = step * target": "quarter of the way",
        UPDATE.replace("+=", "-="): "away from its target",
        TARGET + MOVE.replace("step", "(1 if terminated else step)"): "when `terminated` too",
        UPDATE.replace("action", "1"): "leaves Q as",
        UPDATE.replace("reward + ", "reward - "): "becomes -45, and not 49",
        TARGET + "Q[observation] += step * (target - Q[observation])": "other entries",
        TARGET + "q = Q[observation, action]\nq += step * (target - q)": "not to a copy",
    },
    {
        "q_learning(EPISODES, lambda visits: 0.1)": "returns two things",
        TRAIN.replace("Q_constant, constant", "constant, Q_constant"): "table first",
        "Q_constant, constant = Q, falling": "first run again",
        TRAIN.replace("lambda visits: ", ""): "must be a function",
        TRAIN.replace("0.1", "visits**-0.1"): "still changes",
        TRAIN.replace("0.1", "0.1 / visits"): "still changes",
        TRAIN.replace("0.1", "0.01"): "it is 0.01",
        TRAIN.replace("EPISODES", "2"): "differ in length",
    },
]

PARTS = "parts = decode(observation)._asdict()\n"
HIDE = PARTS + "for name in names:\n    parts[name] = 0\nreturn encode(**parts)"
LOOK_UP = 'no_flight = best.policy[[hide(each, ["flight"]) for each in range(360)]]'
AGE = "self.age = self.age + 1 if pile == self.pile else 0\n"
FLIGHT = "if self.flight > 0 or action == SLAP:\n    self.flight = (self.flight + 1) % 4\n"
PILE = "self.pile = pile\n"
REMEMBER = AGE + FLIGHT + PILE

DELAY = [
    {
        HIDE.replace("encode(**parts)", "parts"): "one number",
        HIDE.replace("encode(**parts)", "observation"): "Nothing has changed",
        HIDE.replace("\nreturn", "\n    return"): "go through all the names",
        HIDE.replace("parts[name]", 'parts["flight"]'): "wrong parts",
        HIDE.replace("in names", "in parts.keys() - names"): "wrong parts",
        HIDE.replace("in names", "in parts"): "was not named",
        HIDE.replace("= 0", "= 1"): "must be 0",
    },
    {
        "best.policy.copy()": "the name `no_flight`",
        "no_flight = best.policy": "itself",
        "no_flight = best.policy[::4]": "each of the 360",
        'no_flight = [hide(each, ["flight"]) for each in range(360)]': "not actions",
        LOOK_UP.replace('"flight"', '"age"'): "and the rest kept",
        LOOK_UP.replace('"flight"', '"slappable"'): "still changes with flight",
        LOOK_UP.replace('"flight"', '"flight", "slappable"'): "and nothing else",
        "no_flight = np.repeat(best.policy[3::4], 4)": "never slaps",
    },
    {
        AGE + FLIGHT: "`self.pile` falls behind",
        PILE + AGE + FLIGHT: "before you update",
        FLIGHT + PILE: "age must grow",
        REMEMBER.replace("else 0", "else 1"): "begins at age 0",
        AGE + PILE: "has flown for one tick",
        AGE + PILE + "self.flight = (self.flight + 1) % 4": "stays at 0",
        REMEMBER.replace("self.flight > 0 or ", ""): "flies on",
        REMEMBER.replace("% 4", "% 3"): "too soon",
        REMEMBER.replace("% 4", "% 5"): "free again",
        REMEMBER + "if action == SLAP:\n    self.flight = 1": "on its way already",
    },
]

LOGIT = "return np.log(10 * p / (1 - p))"
MATCH, NO_MATCH, UNKNOWN = (
    f'situations["the next card {words}"]'
    for words in ("will match", "will not match", "is unknown")
)
KNOWN = f'known = seen["next_known"] & ~{SIGHT}\n'
TWO = f"{KNOWN}{MATCH} = known & {SURE}\n{NO_MATCH} = known & ~{SURE}\n"
SORT = f'{TWO}{UNKNOWN} = ~seen["next_known"] & ~{SIGHT}'
CLEAR = 'changed[:, layout.slices["next_chance"]] = 0\n'
FORGET = f"changed = observations.copy()\n{CLEAR}return changed"

PPO = [
    {
        LOGIT.replace("return ", ""): "returns nothing",
        "return [np.log(10 * p / (1 - p))] + [0] * 10": "one number",
        "return 4": "does not depend on `p`",
        "return p": "the chance itself",
        "return np.log(p)": "sum of all eleven",
        LOGIT.replace("np.log", ""): "its logarithm",
        LOGIT.replace("10 * ", ""): "there are ten",
        LOGIT.replace("10", "11"): "not eleven",
        LOGIT.replace("p / (1 - p)", "(1 - p) / p"): "chance of waiting",
        LOGIT.replace("log", "log10"): "natural logarithm",
        LOGIT.replace("1 - p", "1 + p"): "for p = 0.05 the chance is 0.045",
    },
    {
        TWO: '"the next card is unknown" is missing',
        SORT.replace("will match", "matches"): "spelt just so",
        SORT.replace("known & ", "known and "): "Use &, | and ~",
        SORT.replace(f"& {SURE}", f"& {SURE[1:-1]}"): "brackets",
        SORT.replace(f"& {SURE}", '* seen["next_chance"]'): "true or false",
        SORT.replace(f" & ~{SIGHT}", ""): "includes piles that can be slapped",
        SORT.replace(f" & {SURE}", ""): "known cards that will not",
        SORT.replace(f" & ~{SURE}", ""): "includes cards that will",
        SORT.replace(f"known & ~{SURE}", f"~{SIGHT} & ~{SURE}"): "cards that are unknown",
        SORT.replace('= ~seen["next_known"]', f"= ~{SURE}"): "cards that are known",
        SORT + ' & (seen["next_chance"] == 0)': "leaves some moments out",
    },
    {
        FORGET.replace("return changed", ""): "returns nothing",
        FORGET.replace(".copy()", ""): "the array that it was given",
        FORGET.replace(".copy()", "[:]"): "the array that it was given",
        FORGET.replace("return changed", "return observations"): "nothing has changed",
        FORGET.replace("[:, ", "["): "clears a row",
        FORGET.replace("next_chance", "next_known"): "changes `next_known`",
        FORGET.replace("= 0", "= 1"): "must be 0",
        'return np.delete(observations, layout.slices["next_chance"], 1)': "every column",
    },
]

FROM = 'return seen["age"] >= ms'
RESPONSE = "return (payoffs @ mix).argmax()"
COUNTS = "np.bincount(played, minlength=10)"
ANSWER = f"return best_response(payoffs, {COUNTS} / len(played))"

SELF_PLAY = [
    {
        FROM.replace("return ", ""): "returns nothing",
        'if seen["age"] >= ms:\n    return 1\nreturn 0': "Use &, | and ~",
        'return (seen["age"] >= ms).any()': "one answer for each race",
        FROM.replace("ms", "400"): "does not depend on `ms`",
        FROM.replace(">=", ">"): "exactly 300 ms",
        FROM.replace(">=", "=="): "one tick only",
        FROM.replace(">=", "<"): "wrong way round",
        FROM.replace('"age"', '"flight"'): "Both are in milliseconds",
    },
    {
        RESPONSE.replace("return ", ""): "returns nothing",
        "return payoffs @ mix": "not an array",
        RESPONSE.replace("argmax", "max"): "not the number of the plan",
        RESPONSE.replace("@", "*"): "numbered from 0 to 9",
        RESPONSE.replace("argmax", "argmin"): "worst plan",
        "return (mix @ payoffs).argmax()": "your plans are the rows",
        "return payoffs[:, mix.argmax()].argmax()": "only the rival's likeliest",
        "return payoffs.mean(axis=1).argmax()": "no heed of `mix`",
        "return mix.argmax()": "copies the rival's",
        "return (payoffs * mix).max(axis=1).argmax()": "weighted by `mix`",
    },
    {
        "return best_response(payoffs, always[played[-1]])": "only the last plan",
        f"return best_response(payoffs, always[{COUNTS}.argmax()])": "only the commonest",
        ANSWER.replace(" / len(played)", " > 0"): "must count twice",
        f"return {COUNTS}.argmax()": "repeats the commonest",
        f"return {COUNTS} / len(played)": "not an array",
        ANSWER.replace(", minlength=10", ""): "`minlength`",
        "return best_response(payoffs, np.array(played))": "a chance for each plan",
        ANSWER.replace("(played,", "(played[-5:],"): "how often each plan",
    },
]

WRONG = {
    "1_by_hand": BY_HAND,
    "2_q_learning": Q_LEARNING,
    "3_delay": DELAY,
    "4_ppo": PPO,
    "5_self_play": SELF_PLAY,
}
