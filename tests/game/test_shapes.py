"""Patterns that users write, held to a second, plain statement of what they mean."""

import gymnasium
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ers_env import InputError, Options, shapes
from ers_env.render import captions
from ers_env.replay import Replay
from game.test_rules import patterns_as_written
from tables import SAMPLES, Game

FEW_RANKS = ["2", "10", "K", "*"]  # so that shapes are often made
a_shape = st.lists(st.sampled_from([*FEW_RANKS[:3], *"wxyzxy"]), min_size=1, max_size=4)
some_shapes = st.sets(a_shape.map("-".join) | st.sampled_from(["*", "x-*-x"]), max_size=8)


@settings(max_examples=150)
@given(some_shapes, st.lists(st.sampled_from(FEW_RANKS), min_size=1, max_size=12))
def test_the_pile_and_the_next_chance_follow_the_shapes(written, cards):
    game = Game(cards, "", patterns=written, chances={}, jokers=2)

    def made(pile):
        return [each for each in patterns_as_written(pile, sorted(written)) if each in written]

    for shown in range(len(cards)):
        pile, unseen = cards[:shown], cards[shown:]
        chance = sum(bool(made([*pile, card])) for card in unseen) / len(unseen)
        assert game.sees("next_chance") == pytest.approx(chance)
        assert game.run()["patterns"] == made(cards[: shown + 1])
        assert game.sees("slappable") == bool(game["patterns"])


def test_a_shape_has_one_spelling_and_no_flag():
    table = Options(patterns=["X-Y-x", "q–j", 7, "t-10", "top-bottom", "Q-J"])
    assert table.patterns == ("top_bottom", "10-10", "7", "Q-J", "x-y-x")
    assert Options.parse(table.as_dict()) == table
    assert not any(Game("2", "3", patterns="x-x 6-9").sees("patterns"))


@pytest.mark.parametrize("rival", ["counter", "gambler", "shark"])
def test_baselines_play_x_x_as_they_play_a_double(rival):
    def course(patterns):
        env = gymnasium.make("ers_env:ERS-v0", opponents=rival, patterns=patterns, decide="event")
        env.reset(seed=1)
        return [env.step(0)[1] for _ in range(120)], env.unwrapped.snapshot()["hands"]

    assert course("x-x sandwich") == course("double sandwich") != course("sandwich")


def test_a_stored_replay_with_shapes_and_a_measured_hand_plays_as_it_did():
    *_, last = Replay.load(SAMPLES / "replay-measured-shapes.json").snapshots()
    assert list(map(len, last["hands"])) == [38, 11]
    assert captions.how_taken(last["last_collection"], False) == "took 7 cards: x-y-z-x, by 103 ms"


def test_an_example_keeps_different_letters_apart_where_the_deck_allows():
    assert shapes.example("x-y-z-x", Options().deck) == ["2", "3", "4", "2"]
    assert shapes.example("x-y-7", {"7": 2, "8": 1}) == ["7", "8", "7"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"patterns": "6-11"}, "'11' is not a card"),
        ({"patterns": "7h"}, "'7h' is not a card"),
        ({"patterns": "x-v"}, "'v' is not a card"),
        ({"patterns": "6--9"}, "a card is missing"),
        ({"patterns": "x-y-z-w-x"}, "has 5 cards"),
        ({"patterns": "2 3 4 5 6 7 8 9 10"}, "at most 8 shapes, not 9"),
        ({"patterns": [("6", "9")]}, "a flat list"),
        ({"patterns": "dubble"}, "did you mean 'double'"),
        ({"patterns": "6-9", "ranks": "2 3 6"}, "no cards of rank 9"),
        ({"patterns": "*"}, "no jokers"),
        ({"patterns": "7-7-7", "suits": 2}, "has 2 cards of rank 7, and needs 3"),
        ({"patterns": "x-y-x", "suits": 1}, "2 cards of one rank, and has at most 1"),
        ({"patterns": "x-x-y-y", "suits": 1, "jokers": 2}, "too few copies"),
    ],
)
def test_a_bad_shape_is_refused_with_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        Options(**options)


@pytest.mark.filterwarnings("error")
def test_a_shape_that_a_challenge_always_cuts_short_is_told():
    with pytest.warns(UserWarning, match="J-2-3 will never show"):
        Options(patterns="J-2-3")
    Options(patterns="J-2 J-x-3 Q-2-3")
