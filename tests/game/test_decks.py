"""Small decks."""

from collections import Counter

import pytest

from ers_env import BatchEnv, InputError, ers_v0


@pytest.mark.parametrize("ranks", ["2 3 4 K", ["2", 3, "4", "k"], "K 4 3 2"])
def test_the_deck_has_the_ranks_and_suits_that_were_asked_for(ranks):
    env = BatchEnv(1, ranks=ranks, suits=3, jokers=1)
    env.reset(0)
    dealt = Counter(card for hand in env.snapshot()["hands"] for card in hand)
    assert dealt == {"2": 3, "3": 3, "4": 3, "K": 3, "*": 1}


def test_a_small_deck_outlasts_an_automatic_reset():
    env = BatchEnv(1, ranks="2 3 4", suits=2, num_players=2, max_cycles=1)
    env.reset(0)
    views = env.step([[0, 0]])[0]
    assert env.layout.read(views[0, 0])["card_counts"].sum() == 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ranks": "2", "suits": 3}, "a card for each"),
        ({"ranks": "2 2 3"}, "ranks"),
        ({"ranks": "2 *"}, "ranks"),
        ({"suits": 5}, "suits"),
    ],
)
def test_a_bad_deck_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        ers_v0.parallel_env(**options)
