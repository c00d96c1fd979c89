"""What holds for any options and any actions."""

import itertools
import os
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ers_env import BatchEnv
from ers_env.cards import JACK, RANKS
from ers_env.layout import LEVELS
from game.test_rules import patterns_as_written
from programs import python
from soak import fingerprint
from tables import ROOT, random_actions, scramble_hidden, table_options, twin_of

games = given(table_options(), st.integers(0, 2**32), st.sampled_from([0.01, 0.1, 0.5]))


def cards(snapshot):
    ranks = itertools.chain(*snapshot["hands"], snapshot["pile"], snapshot["burnt"])
    suits = snapshot["suits"]
    return Counter(
        zip(ranks, itertools.chain(*suits["hands"], suits["pile"], suits["burnt"]), strict=True)
    )


@games
def test_cards_and_rewards_are_conserved(options, seed, slap):
    env, rng = BatchEnv(4, autoreset=False, **options), np.random.default_rng(seed)
    env.reset(seed)
    deck, seats, totals = cards(env.snapshot()), env.num_players, 0
    assert set(deck.values()) == {1}
    for tick, actions in enumerate(random_actions(rng, (300, 4, seats), slap)):
        views, rewards, won, cut, _ = env.step(actions)
        totals += rewards
        assert np.abs(rewards.sum(axis=1)).max() < 1e-12
        assert ((views >= 0) & (views <= env.observation_space.high)).all()
        assert not (won & cut).any()
        if tick % 20 == 0:
            assert cards(env.snapshot()) == deck
            assert env.state_space.contains(env.state()[0])
    for table in range(4):
        winner = env.snapshot(table)["winner"]
        if winner is not None:
            paid = [1 if seat == winner else -1 / (seats - 1) for seat in range(seats)]
            assert totals[table] == pytest.approx(paid)
        elif options["reward"] == "win":
            assert not totals[table].any()


@settings(max_examples=40)
@games
def test_no_observation_depends_on_anything_hidden(options, seed, slap):
    """Twins that differ only in hidden things look alike until one shows a card or a landing."""
    env, rng = BatchEnv(1, autoreset=False, **options), np.random.default_rng(seed)
    env.reset(seed)
    shape = (1, env.num_players)
    for _ in range(60):
        twin = twin_of(env)
        scramble_hidden(twin, rng)
        actions = random_actions(rng, shape, slap)
        others = np.where(np.arange(shape[1]) == 0, actions, random_actions(rng, shape, slap))
        views, twin_views = env.step(actions)[0], twin.step(others)[0]
        if not public_events(env) and not public_events(twin):
            assert np.array_equal(views[0, 0], twin_views[0, 0])


def public_events(env):
    return [event for event in env.snapshot()["events"] if event["kind"] != "sent"]


class Recall:
    """Works out the higher levels for seat 0 from its raw observations and the public rules."""

    def __init__(self, seen, options):
        self.options = options
        self.hands = [[None] * int(count) for count in seen["card_counts"][: options.num_players]]
        self.unseen = Counter(options.ranks * options.suits + ("*",) * options.jokers)
        self.pile, self.burnt = [], []

    def update(self, seen):
        landed = [seat for seat in np.argsort(seen["landed"]) if seen["landed"][seat]]
        for seat in landed if self.pile and not self.slappable(self.pile) else ():
            self.burnt += self.hands[seat][: self.options.burn]
            del self.hands[seat][: self.options.burn]
        if seen["collected"].any():
            self.hands[seen["collected"].argmax()] += self.burnt[::-1] + self.pile
            self.pile, self.burnt = [], []
        elif seen["pile_count"] > len(self.pile):
            counts = zip(self.hands, seen["card_counts"], strict=False)
            (hand,) = (hand for hand, count in counts if len(hand) > count)
            self.pile.append(RANKS[seen["top_cards"][0].argmax()])
            self.unseen[self.pile[-1]] -= hand.pop(0) is None

    def slappable(self, pile):
        made = patterns_as_written(pile, self.options.shapes) if pile else []
        return bool(set(made) & set(self.options.patterns))

    def fields(self, seen):
        chances, chance, known = self.options.chances, 0, None
        if not seen["collect_next"]:
            known = self.hands[seen["flip_owner"].argmax()][0]
            pool = Counter([known]) if known else self.unseen
            chance = (
                sum(n * self.slappable([*self.pile, r]) for r, n in pool.items()) / pool.total()
            )
        table = self.pile + self.burnt
        letters = [table.count(rank) * (rank in chances) for rank in RANKS[JACK:13]]
        own = [chances.get(rank, 0) for rank in (self.hands[0] + [None] * 4)[:4]]
        return [self.slappable(self.pile), chance, known is not None, *letters, *own]


@settings(max_examples=50)
@games
def test_the_raw_stream_yields_the_other_levels(options, seed, slap):
    """This also shows that those levels hold nothing hidden."""
    env, rng = BatchEnv(1, autoreset=False, **options), np.random.default_rng(seed)
    raw = LEVELS["raw"]
    recall = Recall(raw.read(env.reset(seed)[0, 0]), env.options)
    for actions in random_actions(rng, (400, 1, env.num_players), slap / 3):
        views, _, won, cut, _ = env.step(actions)
        if won or cut:
            break
        recall.update(seen := raw.read(views[0, 0]))
        assert np.allclose(views[0, 0, raw.width :], recall.fields(seen))


@settings(max_examples=30)
@games
def test_levels_are_prefixes_and_seats_count_from_the_observer(options, seed, slap):
    envs = [BatchEnv(2, observation=level, **options) for level in LEVELS]
    rng, seats = np.random.default_rng(seed), options["num_players"]
    for env in envs:
        env.reset(seed)
    for actions in random_actions(rng, (60, 2, seats), slap):
        *lower, views = (env.step(actions)[0] for env in envs)
        assert all(np.array_equal(each, views[..., : each.shape[-1]]) for each in lower)
        seen = LEVELS["memory"].read(views[0])
        for name in "card_counts flip_owner challenger out locked_out landed collected".split():  # noqa: SIM905
            rolled = [np.roll(seen[name][0, :seats], -seat) for seat in range(seats)]
            assert np.array_equal(seen[name][:, :seats], rolled)
            assert not seen[name][:, seats:].any()


# Unoptimised code compiles sooner. It has a cache of its own, or a long soak would load it too.
CHECKED = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0"}
CHECKED["NUMBA_CACHE_DIR"] = str(ROOT / "tests" / "__pycache__" / "unoptimised")


@pytest.mark.parametrize("mode", [{"NUMBA_DISABLE_JIT": "1"}, CHECKED], ids=["plain", "checked"])
def test_plain_and_checked_kernels_play_the_same_games(mode):
    code = "from soak import fingerprint; print(fingerprint())"
    words = "-W", "error::RuntimeWarning", "-c", code
    assert python(*words, env=os.environ | mode, cwd=ROOT / "tests").stdout.strip() == fingerprint()
