"""The levels above "raw", against a second statement of them that reads only "raw"."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import settings

from envs.kinds import each_kind, play, started
from ers_agents import Autopilot
from ers_env import BatchEnv, Policy
from ers_env.cards import JACK, RANKS
from ers_env.layout import LEVELS, LINE_ENDS
from game.test_properties import games
from game.test_rules import patterns_as_written
from tables import Game, random_actions, scramble_hidden, twin_of


class Recall:
    """Works out the higher levels for seat 0 from its raw observations and the public rules."""

    def __init__(self, seen, options):
        self.options = options
        self.hands = [[None] * int(count) for count in seen["card_counts"][: options.num_players]]
        self.unseen = Counter(options.ranks * options.suits + ("*",) * options.jokers)
        self.pile, self.burnt = [], []
        self.turn = self.last_flipper = seen["flip_owner"].argmax()
        self.flips = 0

    def update(self, seen):
        landed = [seat for seat in np.argsort(seen["landed"]) if seen["landed"][seat]]
        for seat in landed if self.pile and not self.slappable(self.pile) else ():
            self.burnt += self.hands[seat][: self.options.burn]
            del self.hands[seat][: self.options.burn]
        if seen["collected"].any():
            self.hands[seen["collected"].argmax()] += self.burnt[::-1] + self.pile
            self.pile, self.burnt, self.turn = [], [], seen["collected"].argmax()
        elif seen["pile_count"] > len(self.pile):
            (seat,) = (n for n, hand in enumerate(self.hands) if len(hand) > seen["card_counts"][n])
            hand, self.last_flipper, self.flips = self.hands[seat], seat, self.flips + 1
            self.pile.append(RANKS[seen["top_cards"][0].argmax()])
            self.unseen[self.pile[-1]] -= hand.pop(0) is None
            answers = seen["challenger"].any() and self.pile[-1] not in self.options.chances
            self.turn = seat if answers else (seat + 1) % len(self.hands)

    def slappable(self, pile):
        made = patterns_as_written(pile, self.options.shapes) if pile else []
        return bool(set(made) & set(self.options.patterns))

    def memory(self, seen):
        chances, chance, known = self.options.chances, 0, None
        if not seen["collect_next"]:
            known = self.hands[seen["flip_owner"].argmax()][0]
            pool = Counter([known]) if known else self.unseen
            chance = (
                sum(n * self.slappable([*self.pile, r]) for r, n in pool.items()) / pool.total()
            )
        tops = [[chances.get(rank, 0) for rank in [*hand, *[None] * 4][:4]] for hand in self.hands]
        return {
            "slappable": self.slappable(self.pile),
            "next_chance": chance,
            "next_known": known is not None,
            "pile_letters": self.letters(self.pile + self.burnt),
            "own_letters": tops[0],
            "top_letters": tops + [[0] * 4] * (8 - len(tops)),
        }

    def letters(self, cards):
        return [cards.count(rank) * (rank in self.options.chances) for rank in RANKS[JACK:13]]

    def known(self):
        def ranks(cards):
            return [RANKS.index(card) + 1 if card else 0 for card in [*cards, *[None] * 54][:54]]

        return {
            "known_hands": [ranks(hand) for hand in [*self.hands, *[[]] * 8][:8]],
            "known_pile": ranks(self.pile),
            "known_burnt": ranks(self.burnt),
            "unseen": [self.unseen[rank] for rank in RANKS],
            "turn": np.arange(8) == self.turn,
            "last_flipper": (np.arange(8) == self.last_flipper) & (self.flips > 0),
        }

    def lines(self, seen):
        lines = [[self.line(seen, digs, slaps) for slaps in range(4)] for digs in (False, True)]
        return {name: [[line[name] for line in row] for row in lines] for name in lines[0][0]}

    def line(self, seen, digs, slaps):
        rules, seats = self.options, len(self.hands)
        hands, pile, burnt = (
            [hand.copy() for hand in self.hands],
            self.pile.copy(),
            self.burnt.copy(),
        )
        turn, flippers, out = self.turn, [], set(np.flatnonzero(seen["out"]))
        challenger = seen["challenger"].argmax() if seen["challenger"].any() else None
        left = seen["chances_left"]

        def burn(seat, cards):
            burnt.extend(hands[seat][:cards])
            del hands[seat][:cards]

        burn(0, slaps * rules.burn)
        while True:
            order, taker = [(turn + step) % seats for step in range(seats)], None
            seat = next((n for n in order if hands[n] or n == challenger), None)
            answered = challenger is not None and pile[-1] not in rules.chances
            forfeits = rules.short_challenge == "forfeit" and answered and not hands[turn]
            if challenger is not None and (left == 0 or forfeits or seat == challenger):
                taker = challenger
            elif seat is None:
                taker = flippers[-1] if flippers else self.last_flipper
            elif not rules.slap_in and set(order[order.index(seat) + 1 :]) <= out:
                taker = seat
            if taker is not None:
                while taker in out:
                    taker = (taker + 1) % seats
                end = "rival_collects" if taker else "observer_collects"
                break
            out |= set() if rules.slap_in else set(order[: order.index(seat)])
            top, under = hands[seat][0], [*hands[seat][rules.burn :], None][0]
            may_dig = digs and left == 1 and (flippers or seat != 0)
            if may_dig and top not in rules.chances and under in rules.chances:
                burn(seat, rules.burn)
            if hands[seat][0] is None:
                end = "unseen_card"
                break
            pile.append(hands[seat].pop(0))
            flippers.append(seat)
            if pile[-1] in rules.chances:
                challenger, left, turn = seat, rules.chances[pile[-1]], (seat + 1) % seats
            elif challenger is None:
                turn = (seat + 1) % seats
            else:
                left, turn = left - 1, seat
            if self.slappable(pile):
                end = "pattern"
                break
        return {
            "line_end": [end == each for each in LINE_ENDS],
            "line_flips": len(flippers),
            "line_cards": len(pile + burnt),
            "line_letters": self.letters(pile + burnt),
            "line_own_letters": self.letters(self.hands[0][: len(self.hands[0]) - len(hands[0])]),
            "line_own_flip": flippers.index(0) + 1 if 0 in flippers else 0,
        }


def hold_to_recall(options, seed, slap, ticks):
    env = BatchEnv(1, autoreset=False, observation="known", **options)
    rng, raw, digs = np.random.default_rng(seed), LEVELS["raw"], 0
    recall = Recall(raw.read(env.reset(seed)[0, 0]), env.options)
    for actions in random_actions(rng, (ticks, 1, env.num_players), slap):
        views, _, won, cut, _ = env.step(actions)
        if won or cut:
            break
        seen, told = raw.read(views[0, 0]), env.layout.read(views[0, 0])
        recall.update(seen)
        if seen["age"] == 0 or seen["landed"].any():
            expected = recall.memory(seen) | recall.lines(seen) | recall.known()
            assert expected.keys() == told.keys() - seen.keys() - {"lands_after"}
            for name, value in expected.items():
                assert np.abs(told[name] - np.array(value, float)).max() < 1e-6, name
            digs += (told["line_cards"][0] != told["line_cards"][1]).any()
    return digs


@settings(max_examples=40)
@games
def test_the_raw_stream_yields_the_other_levels(options, seed, slap):
    """This also shows that those levels hold nothing hidden."""
    hold_to_recall(options, seed, slap / 3, 300)


@pytest.mark.parametrize("burn", [1, 2])
def test_so_it_does_in_long_games_in_which_seats_dig(burn):
    assert hold_to_recall({"flip_ms": 100, "latency_ms": 0, "burn": burn}, 1, 0.01, 500) > 10


@pytest.mark.parametrize("sight_ms", [0, 200])
def test_no_hidden_card_gap_or_hand_changes_a_column_at_any_moment(sight_ms):
    env, rng = BatchEnv(8, observation="known", sight_ms=sight_ms), np.random.default_rng(0)
    env.reset(0)
    for _ in range(40):
        for actions in random_actions(rng, (11, 8, 4), 0.03):
            views = env.step(actions)[0]
        twin = twin_of(env)
        scramble_hidden(twin, rng)
        assert not np.array_equal(twin.state(), env.state())
        assert np.array_equal(twin._lineup.observe(), views)


def test_late_sight_shows_the_lines_of_the_table_as_it_was():
    late, prompt = (BatchEnv(4, observation="known", sight_ms=ms) for ms in (300, 0))
    late.reset(0), prompt.reset(0)
    actions = random_actions(np.random.default_rng(0), (500, 4, 4), 0.003)
    then, now = (np.array([env.step(each)[0] for each in actions]) for env in (prompt, late))
    then, now = late.layout.read(then[:-3]), late.layout.read(now[3:])
    assert now["line_flips"].any()
    for name in set(now) - {"latency_mean", "lands_after"}:
        assert np.array_equal(now[name], then[name]), name
    assert np.allclose(now["lands_after"][..., :-3], then["lands_after"][..., 3:], atol=1e-6)


def test_lands_after_is_exact_for_a_fixed_hand():
    game = Game("2 3", "4 5", observation="lookahead", latency_ms=200, flip_ms=(600, 900))
    assert game.sees("lands_after") == [0, 0, 0, 0, 0, 0.25, 0.5, 0.75, 1, 1]


@pytest.mark.parametrize("latency", ["human", "quick", "q:250/310/340/420/600"])
@pytest.mark.parametrize(("flip_ms", "tick_ms"), [((600, 900), 100), ((500, 2000), 25), (400, 50)])
def test_lands_after_is_near_the_true_chance(latency, flip_ms, tick_ms):
    env = BatchEnv(
        16, observation="lookahead", latency_ms=latency, flip_ms=flip_ms, tick_ms=tick_ms
    )
    env.reset(0)
    shortest, longest = env.options.gap_ms
    for _ in range(longest // tick_ms):
        seen = env.layout.read(env.step(np.zeros((16, 4), int))[0][0, 0])
        gaps = np.arange(max(shortest, seen["age"] + tick_ms), longest + 1, tick_ms)
        sent = seen["age"] + tick_ms * np.arange(10)
        chance = 1 - env.options.latency_ms[0].cdf(gaps - sent[:, None]).mean(axis=1)
        assert np.abs(seen["lands_after"] - chance).max() < 0.15


@each_kind
@pytest.mark.parametrize("decide", ["tick", "event"])
def test_every_environment_steps_to_what_it_would_observe_afresh(kind, decide):
    env = started(kind, observation="known", decide=decide)
    views = play(kind, env, 32)[-1][0]
    views = views["player_0"] if kind == "parallel" else views
    fresh = env.unwrapped._lineup.observe() if kind != "batch" else env._lineup.observe()
    assert np.array_equal(np.reshape(views, (-1, fresh.shape[-1]))[0], fresh[0, 0])


@pytest.mark.parametrize("more", [{"copy": False}, {"num_threads": 2}])
def test_in_place_and_on_threads_the_levels_are_the_same(more):
    plain, other = (BatchEnv(5, observation="known", **each) for each in ({}, more))
    plain.reset(0), other.reset(0)
    for actions in random_actions(np.random.default_rng(0), (600, 5, 4), 0.02):
        assert np.array_equal(plain.step(actions)[0], other.step(actions)[0])


class LateEnough(Policy):
    observation = "lookahead"

    def act(self, observations, ids):
        seen = self.layout.read(observations)
        return (seen["lands_after"][:, 0] > 0.5) & seen["line_end"][:, 0, 0, 2]


def test_an_autopilot_shows_a_tick_agent_each_ticks_own_lands_after():
    states = []
    for decide in "tick", "event":
        env = BatchEnv(1, decide=decide, autoreset=False, max_cycles=900, ranks="2 3 4 J", suits=3)
        env.reset(0)
        pilot = Autopilot(LateEnough, env)
        while not env.snapshot()["over"]:
            env.step(pilot.act())
        states.append(env.state())
    assert env.state_layout.read(states[0])["last_latencies"].any()
    assert np.array_equal(*states)
