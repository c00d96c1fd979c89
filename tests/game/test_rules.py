"""Each rule on a table small enough to follow by hand."""

import itertools

import numpy as np
import pytest

from ers_env import BatchEnv
from ers_env.cards import RANKS
from ers_env.layout import PATTERNS
from tables import Game

ROUND = " ".join(RANKS[:13] * 2)
VALUES = {"A": 1} | {str(value): value for value in range(2, 11)}


def patterns_as_written(pile, shapes=()):
    """The rules page's table, word for word."""
    c, b, a = ([None] * 2 + pile)[:-4:-1]

    def ten(x, y):
        return VALUES.get(x, 99) + VALUES.get(y, 99) == 10

    def row(length):
        ends = pile[-length:]
        return len(ends) == length and any(" ".join(e) in ROUND for e in (ends, ends[::-1]))

    def ends_in(shape):
        pairs = set(zip(shape.split("-")[::-1], pile[::-1], strict=False))
        agrees = len(pairs) == len(dict(pairs)) and all(c in (r, *"wxyz") for c, r in pairs)
        return len(pile) > shape.count("-") and agrees

    holds = {
        "double": c == b,
        "sandwich": c == a != b,
        "top_bottom": len(pile) > 1 and c == pile[0],
        "tens": ten(b, c) or (ten(a, c) and b in tuple("JQKA")),
        "marriage": {b, c} == {"Q", "K"},
        "divorce": {a, c} == {"Q", "K"},
        "three_in_a_row": row(3),
        "four_in_a_row": row(4),
        "joker": c == "*",
    }
    return [name for name in PATTERNS if holds[name]] + list(filter(ends_in, shapes))


def test_every_pile_of_three_and_every_row_of_four():
    env = BatchEnv(1, num_players=2, patterns=PATTERNS, chances={}, flip_ms=100)
    threes = [list(pile) for pile in itertools.product(RANKS, repeat=3)]
    rows = [pile for pile in threes if "three_in_a_row" in patterns_as_written(pile)]
    for pile in threes + [[rank, *row] for row in rows for rank in RANKS]:
        env.reset(0, {"hands": [pile, ""]})
        for shown in range(1, len(pile) + 1):
            env.step([[0, 0]])
            assert env.snapshot()["patterns"] == patterns_as_written(pile[:shown]), pile


@pytest.mark.parametrize(
    ("pattern", "pile"),
    [
        *zip(PATTERNS, ["7 7", "5 8 5", "9 2 K 9", "3 K 7", "K Q", "Q 4 K"], strict=False),
        *zip(PATTERNS[6:], ["4 3 2", "Q K A 2", "*"], strict=True),
    ],
)
def test_a_pattern_counts_only_when_enabled(pattern, pile):
    def wins(patterns):
        game = Game(pile + " 6", "", patterns=patterns, chances={}).run(len(pile.split()))
        return game.run(slap=[1])["hands"][1] == pile.split()

    assert wins([pattern])
    assert not wins([])


def test_the_deal_starts_with_the_first_seat():
    env = BatchEnv(1, num_players=5, jokers=2)
    env.reset(0, {"first": 3})
    hands = env.snapshot()["hands"]
    assert [len(hand) for hand in hands] == [11, 11, 10, 11, 11]
    assert sorted(itertools.chain(*hands)) == sorted(RANKS[:13] * 4 + ("*", "*"))


def test_first_seats_gaps_and_top_cards_are_even():
    env = BatchEnv(4000)
    env.reset(0)
    state = env.state_layout.read(env.state())
    drawn = {4: (state["turn"].argmax(axis=1), state["gap"]), 13: [state["hands"][:, 0, 0]]}
    for kinds, draws in drawn.items():
        for values in draws:
            counts = np.unique(values, return_counts=True)[1]
            assert counts / 4000 == pytest.approx([1 / kinds] * kinds, abs=0.025)
    assert set(state["gap"]) == {600, 700, 800, 900}


def test_one_seats_extra_slap_shifts_no_other_draw():
    def draws(slappers):
        game = Game("2 3 4", "5 6 7", latency_ms="human", flip_ms=(100, 900), burn=0)
        return game.run(10, slap=slappers).run(slap=[0])["in_flight"][0], game["gap_ms"]

    assert draws([]) == draws([1])


def test_burnt_cards_come_back_last_burnt_first():
    game = Game("7 7 2", "3 4 5 6", "", burn=2, chances={}, flip_ms=200).run(2).run(slap=[1])
    assert (game["burnt"], game["pile"], game["turn"]) == (["3", "4"], ["7"], 1)
    game.run(3).run(slap=[2])  # 7 5 7
    assert game["hands"][2] == ["4", "3", "7", "5", "7"]
    assert game["flip_owner"] == 2


def test_a_slap_on_an_empty_table_is_free():
    game = Game("2", "3", flip_ms=500).run(slap=[0])
    assert (game["hands"], game["events"][1]["outcome"]) == ([["2"], ["3"]], "empty")


@pytest.mark.parametrize(("latency", "won"), [(300, True), (301, False)])
def test_a_hand_due_as_the_card_is_covered_still_wins(latency, won):
    game = Game("7 2 9", "7 3", flip_ms=300, latency_ms=latency).run(6).run(4, slap=[1])
    assert (game["collections"], game["burnt"]) == ((1, []) if won else (0, ["3"]))


def test_a_collection_withdraws_hands_and_starts_a_new_gap():
    game = Game("7 2", "7 3", "4", latency_ms=[60, 30, 500]).run(2).run(slap=[0, 1, 2])
    assert game.events()[3:] == [
        ("landed", 1),
        ("collected", 1),
        ("withdrawn", 0),
        ("withdrawn", 2),
    ]
    assert (game["flips"], game["burnt"], game["in_flight"]) == (2, [], [None] * 3)
    assert game["last_collection"] | {"suits": None} == {
        **{"seat": 1, "time_ms": 300, "cards": 2, "top": ["7", "7"], "suits": None},
        **{"patterns": ["double"], "margin_ms": 30},
    }


def test_a_hand_in_flight_cannot_be_sent_again():
    game = Game("2", "3", flip_ms=900, latency_ms=250).run(slap=[0]).run(slap=[0])
    assert (game["events"], game["in_flight"][0]["due_ms"], game.sees("flight")) == ([], 250, 200)
    assert (game.run().sees("flight"), game.sees("last_latency")) == (0, 250)


def test_given_latencies_stand_in_for_draws():
    game = Game("7 2", "7 3", latency_ms=50).run(2).run(slap=[0, 1], latency_ms=[np.nan, 49])
    assert (game["last_collection"]["seat"], game["last_collection"]["margin_ms"]) == (1, 1)


def test_hands_that_land_together_draw_fair_lots():
    env = BatchEnv(3000, num_players=3, flip_ms=100, latency_ms=0)
    env.reset(0, {"hands": ["7 2", "7 3", "4"]})
    for action in (0, 0, 1):
        seen = env.layout.read(env.step(np.full((3000, 3), action))[0])
    assert seen["collected"][:, 0, :3].mean(axis=0) == pytest.approx([1 / 3] * 3, abs=0.03)


@pytest.mark.parametrize(
    ("penalty", "locked_out", "out", "wins_next"),
    [("lockout", [2], [], False), ("eliminate", [], [2], False), ("free", [], [], True)],
)
def test_a_false_slap_without_cards(penalty, locked_out, out, wins_next):
    game = Game("7 2", "7 3", "", cardless_false_slap=penalty).run().run(slap=[2])
    assert (game["locked_out"], game["out"]) == (locked_out, out)
    assert bool(game.run(slap=[2])["hands"][2]) == wins_next


def test_a_lockout_ends_with_the_pile():
    game = Game("7 2", "7 3", "").run().run(slap=[2]).run(slap=[0])
    assert game["locked_out"] == []


def test_chances_left_pass_on_or_are_forfeited():
    hands = "K 2", "3", "4 5 6"
    assert Game(*hands).run(5)["hands"] == [["2", "K", "3", "4", "5"], [], ["6"]]
    forfeited = Game(*hands, short_challenge="forfeit").run(3)
    assert forfeited["hands"] == [["2", "K", "3"], [], ["4", "5", "6"]]


def test_a_seat_that_never_answered_forfeits_nothing():
    assert Game("J 2", "", "4 5", short_challenge="forfeit").run(2)["pile"] == ["J", "4"]


def test_a_letter_left_out_is_plain():
    assert Game("J 2", "3 4", chances={"Q": 1}).run(3)["pile"] == ["J", "3", "2"]


def test_when_nobody_has_a_card_the_last_flipper_collects():
    game = Game("2", "3 4").run(3)
    assert (game["pile"], game.sees("collect_next")) == (["2", "3", "4"], True)
    assert game.run()["winner"] == 1


def test_a_pile_due_to_a_seat_that_is_out_goes_to_the_next():
    game = Game("J", "2 3", "4", cardless_false_slap="eliminate").run().run(slap=[0])
    assert (game["out"], game["flip_owner"]) == ([0], 1)
    assert game.run()["hands"] == [[], ["3", "J", "2"], ["4"]]


def test_the_last_seat_in_takes_the_table_at_once():
    game = Game("2", "3 4", cardless_false_slap="eliminate").run().run(slap=[0])
    assert (game["winner"], game["hands"][1], game["collections"]) == (1, ["3", "4", "2"], 1)


def test_without_slap_in_a_seat_may_slap_until_it_is_passed_over():
    def game():
        return Game("7", "7 3 8", "4 9", slap_in=False).run(2)

    assert game().run(slap=[0])["hands"][0] == ["7", "7"]
    passed = game().run().run(slap=[0], latency_ms=[500, 0, 0])
    assert passed.events() == [("sent", 0), ("withdrawn", 0), ("out", 0), ("flipped", 1)]


def test_without_slap_in_a_collection_puts_the_cardless_out():
    assert Game("7", "7 3", "4", slap_in=False).run(2).run(slap=[2])["out"] == [0]


def test_a_manual_flip_is_the_owners_and_comes_within_the_gap():
    def game():
        return Game("2 3", "4 5", flip="manual", flip_ms=(200, 400))

    assert game().run(3, flip=[0])["flips"] == 0  # too early
    assert game().run().run(flip=[1])["flips"] == 0  # not the owner
    assert game().run().run(flip=[0])["flips"] == 1
    assert game().run(4)["flips"] == 1  # the upper bound
    assert Game("2", "4", flip_ms=(400, 400)).run(2).run(flip=[0])["flips"] == 0


def test_the_flip_owner_is_judged_after_hands_land():
    game = Game("2 9", "4", "5", flip="manual", flip_ms=(100, 900)).run(flip=[0])
    assert game.run(slap=[1], flip=[2])["pile"] == ["2", "5"]


def test_card_rewards_pay_an_uneven_deal_with_the_first_tick():
    game = Game("2 3 4", "5", flip_ms=200)
    assert game.run().rewards.tolist() == [0.5, -0.5]
    assert game.run().rewards.tolist() == [-0.25, 0.25]


def test_memory_gives_letters_and_the_next_chance():
    game = Game("J 5 5", "7 2", "9")
    assert game.run().sees("next_chance") == pytest.approx(0)
    assert game.sees("pile_letters") == [1, 0, 0, 0]
    assert game.sees("card_counts", 1)[:4] == [2, 1, 2, 0]
    assert (game.run().sees("collect_next"), game.sees("next_chance")) == (True, 0)
    assert game.run().sees("own_letters") == [0, 0, 1, 0]  # 5 5 J 7
    assert game.run().sees("next_chance") == pytest.approx(1 / 3)  # of 5, 2 and 9
    assert not game.sees("next_known")
