"""The loops over tables that Python calls. `rulebook` is an array of one rules record.

A seat's id is its table's index times the number of seats, plus its own number.
"""

import numpy as np

from ers_env.kernel.chairs import (
    BY_EVENT,
    BY_RULE,
    BY_TICK,
    STEP_TICKS,
    planned_action,
    waiting_ticks,
)
from ers_env.kernel.chance import mix, uniform
from ers_env.kernel.clock import quiet_ticks, run_tick
from ers_env.kernel.deal import deal
from ers_env.kernel.jit import entry, hot
from ers_env.kernel.lookahead import write_lands_after, write_remembered
from ers_env.kernel.observe import (
    MEMORY_WIDTH,
    pass_a_tick,
    update_view,
    write_letters,
    write_state,
    write_view,
)
from ers_env.kernel.restore import FITS, first_difference, restore
from ers_env.kernel.rewards import pay
from ers_env.kernel.rivals import rival_action, update_rival_view, wants_to_slap
from ers_env.kernel.sight import Late, run_echoes, seen_by
from ers_env.kernel.state import FLIP, SLAP, Chair, Rules, Table
from ers_env.kernel.tally import count_tick


@entry
def deal_tables(
    tables: np.ndarray,
    which: np.ndarray,
    seeds: np.ndarray,
    given: np.ndarray,
    first: int,
    latencies: np.ndarray,
    rulebook: np.ndarray,
) -> None:
    for row in range(len(which)):
        deal(tables[which[row]], seeds[row], given, first, latencies[row], rulebook[0])


@entry
def restore_tables(
    tables: np.ndarray,
    seeds: np.ndarray,
    rows: np.ndarray,
    which: np.ndarray,
    leeway: np.ndarray,
    scratch: np.ndarray,
    latencies: np.ndarray,
    quantiles: np.ndarray,
    rulebook: np.ndarray,
) -> tuple[int, int]:
    """Set each zeroed table from the row that `which` names. `scratch` is as long as a row.

    Returns the first row that no game could give and its column at fault, or `FITS` twice.
    """
    rules = rulebook[0]
    for index in range(len(tables)):
        table, row = tables[index], rows[which[index]]
        column = restore(table, seeds[index], row, latencies[index], quantiles, rules)
        if column == FITS and (index == 0 or which[index] != which[index - 1]):
            column = first_difference(table, row, leeway, scratch, rules)
        if column != FITS:
            return which[index], column
    return FITS, FITS


@entry
def step_tables(
    tables: np.ndarray,
    actions: np.ndarray,
    latencies: np.ndarray,
    rewards: np.ndarray,
    views: np.ndarray,
    late: Late,
    in_place: bool,
    quantiles: np.ndarray,
    rulebook: np.ndarray,
) -> int:
    """Run a tick on every table that is not over, and count those that it ends.

    `rewards` comes zeroed. `views` has a row for each of a table's first few seats, or none. With
    `in_place`, it still holds the views before this step.
    """
    rules, ended = rulebook[0], 0
    for index in range(len(tables)):
        table = tables[index]
        if not table["over"]:
            run_tick(table, actions[index], latencies[index], quantiles, rules)
            run_echoes(
                late, index, table["tick"], actions[index], latencies[index], quantiles, rules
            )
            pay(tables, index, rewards[index], late, rules)
            ended += int(table["over"])
        for number in range(views.shape[1]):
            seen = seen_by(tables, index, number, late)
            update_view(seen, number, views[index, number], in_place, rules)
    return ended


@entry
def play_tables(
    tables: np.ndarray,
    chairs: np.ndarray,
    rival_views: np.ndarray,
    actions: np.ndarray,
    latencies: np.ndarray,
    rewards: np.ndarray,
    views: np.ndarray,
    tallies: np.ndarray,
    late: Late,
    in_place: bool,
    most_ticks: int,
    quantiles: np.ndarray,
    rulebook: np.ndarray,
) -> tuple[int, int]:
    """Run each table until one of its chairs is due, it is over, or `most_ticks` have run.

    Returns how many games ended, and how many tables are still in the middle of the caller's step.
    `views` is filled for the others, as in `step_tables`. `rival_views` keeps what the compiled
    rivals see, and `actions` receives the last tick's actions. `rewards` is added to, and so is
    `tallies` unless it is empty.
    """
    rules, ended, pending = rulebook[0], 0, 0
    seats = rules["num_players"]
    for index in range(len(tables)):
        table, ticks = tables[index], 0
        stops = returned = table["over"]
        for number in range(0 if stops else seats):
            stops |= chairs[index, number]["due"]
            returned |= chairs[index, number]["due"] & chairs[index, number]["is_callers"]
        while not stops and ticks < most_ticks:
            if late is None:
                ticks += skip_waiting(table, chairs[index], most_ticks - ticks - 1, rules)
            for number in range(seats):
                chair = chairs[index, number]
                if chair["chooses"] == BY_RULE:
                    seen, view = seen_by(tables, index, number, late), rival_views[index, number]
                    update_rival_view(chair, seen, number, view, rules)
                    actions[index, number] = rival_action(chair, view, rules)
                else:
                    actions[index, number] = given_action(chair)
            run_tick(table, actions[index], latencies[index], quantiles, rules)
            run_echoes(
                late, index, table["tick"], actions[index], latencies[index], quantiles, rules
            )
            pay(tables, index, rewards[index], late, rules)
            if len(tallies):
                count_tick(table, tallies[index], rules["tick_ms"])
            ticks += 1
            ended += int(table["over"])
            stops = returned = table["over"]
            for number in range(0 if stops else seats):
                chair = chairs[index, number]
                if step_ends(chair, seen_by(tables, index, number, late)):
                    stops, chair["due"], chair["ticks"] = True, True, 0
                    returned |= chair["is_callers"]
        pending += int(not returned)
        for number in range(views.shape[1] if returned else 0):
            seen = seen_by(tables, index, number, late)
            update_view(seen, number, views[index, number], in_place, rules)
    return ended, pending


@hot
def skip_waiting(table: Table, chairs: np.ndarray, most_ticks: int, rules: Rules) -> int:
    """If every seat has a plan, skip the ticks before one acts or anything happens."""
    skipped = most_ticks
    for number in range(rules["num_players"]):
        if chairs[number]["chooses"] != BY_EVENT:
            return 0
        skipped = min(skipped, waiting_ticks(chairs[number]))
    skipped = max(0, min(skipped, quiet_ticks(table, rules)))
    table["tick"] += skipped
    table["age"] += skipped
    for number in range(rules["num_players"]):
        chairs[number]["ticks"] += skipped
    return skipped


@hot
def given_action(chair: Chair) -> int:
    if chair["chooses"] == BY_TICK:
        return int(np.int64(chair["action"]))
    chair["ticks"] += 1
    return planned_action(chair["slap_at"], chair["flip_from"], chair["ticks"])


@hot
def step_ends(chair: Chair, seen: Table) -> bool:
    if chair["chooses"] == BY_EVENT:
        return seen["news"] or chair["ticks"] == STEP_TICKS
    return chair["chooses"] == BY_TICK


@entry
def observe_seats(
    tables: np.ndarray, ids: np.ndarray, views: np.ndarray, late: Late, rulebook: np.ndarray
) -> None:
    for row in range(len(ids)):
        index, number = divmod(ids[row], rulebook[0]["num_players"])
        write_view(seen_by(tables, index, number, late), number, views[row], rulebook[0])


@entry
def observe_ahead(
    tables: np.ndarray,
    ids: np.ndarray,
    views: np.ndarray,
    late: Late,
    in_place: bool,
    scratch: np.ndarray,
    rulebook: np.ndarray,
) -> None:
    """Add the levels above `"memory"` to `views`. `scratch` is an array of one table to play on.

    This is a separate loop, so that it is compiled only when these levels are asked for.
    """
    rules = rulebook[0]
    for row in range(len(ids)):
        index, number = divmod(ids[row], rules["num_players"])
        seen = seen_by(tables, index, number, late)
        if seen["news"] or not in_place:
            write_remembered(seen, number, views[row], scratch, rules)
        write_lands_after(views[row])


@entry
def pass_ticks(views: np.ndarray, actions: np.ndarray, rulebook: np.ndarray) -> None:
    """Move each view on by a tick in which its seat chooses an action, and nothing happens."""
    for row in range(len(views)):
        pass_a_tick(views[row], actions[row], rulebook[0])
        if views.shape[1] > MEMORY_WIDTH:
            write_lands_after(views[row])


@entry
def observe_states(tables: np.ndarray, states: np.ndarray, rulebook: np.ndarray) -> None:
    for index in range(len(tables)):
        write_state(tables[index], states[index], rulebook[0])


@entry
def observe_letters(tables: np.ndarray, which: np.ndarray, letters: np.ndarray) -> None:
    for row in range(len(which)):
        for number in range(letters.shape[1]):
            write_letters(tables[which[row]], number, letters[row, number])


@entry
def ask_rivals(
    chairs: np.ndarray, views: np.ndarray, flips: bool, actions: np.ndarray, rulebook: np.ndarray
) -> None:
    """Fill `actions` with each rival's action or, without `flips`, whether it wants to slap."""
    for row in range(len(chairs)):
        if flips:
            actions[row] = rival_action(chairs[row], views[row], rulebook[0])
        else:
            actions[row] = wants_to_slap(chairs[row], views[row], rulebook[0])


@entry
def plan_rivals(
    tables: np.ndarray,
    which: np.ndarray,
    seats: np.ndarray,
    ticks_run: np.ndarray,
    chairs: np.ndarray,
    view: np.ndarray,
    plans: np.ndarray,
    rulebook: np.ndarray,
) -> None:
    """Find when a compiled rival in some `seats` would first slap and flip in the coming step.

    `chairs` keeps the rival's memory after each tick of that step. The next call resumes from the
    tick that the step really reached, which is `ticks_run`. `view` is scratch space.
    """
    rules = rulebook[0]
    for row in range(len(which)):
        index = which[row]
        for place in range(len(seats)):
            states, plan = chairs[index, place], plans[index, seats[place]]
            states[0] = states[min(ticks_run[row], STEP_TICKS)]
            write_view(tables[index], seats[place], view, rules)
            plan[0] = plan[1] = 0
            for tick in range(1, STEP_TICKS + 1):
                states[tick] = states[tick - 1]
                action = rival_action(states[tick], view, rules)
                may_flip = tables[index]["age"] + tick >= rules["shortest_gap"]
                if action == SLAP and plan[0] == 0:
                    plan[0] = tick
                elif action == FLIP and may_flip and plan[1] == 0:
                    plan[1] = tick
                pass_a_tick(view, action, rules)


@entry
def branch_seeds(roots: np.ndarray, numbers: np.ndarray, salt: int, seeds: np.ndarray) -> None:
    """Fill `seeds` with seed number `numbers[row]` of each root. Number 0 is the root itself.

    The others have 48 bits, so that a spreadsheet does not round them.
    """
    for row in range(len(seeds)):
        branch = mix(mix(np.uint64(roots[row]), salt), numbers[row]) >> np.uint64(16)
        seeds[row] = np.int64(branch) if numbers[row] else roots[row]


@entry
def draw_uniforms(streams: np.ndarray, draws: np.ndarray) -> None:
    for row in range(len(streams)):
        draws[row] = uniform(streams, row)
