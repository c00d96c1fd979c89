"""What a picture of a table shows."""

import numpy as np
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ers_env import SLAP, Options
from ers_env.cards import RANKS
from ers_env.render import captions, paint
from ers_env.render.picture import HEIGHT, PLATE, STRIP, WIDTH, Picture
from ers_env.render.scene import LINGER_MS, Playback, Scene
from ers_env.render.sprites import card_face
from ers_env.replay import Replay


def race():
    """Sevens turn at 500 and 1000 ms. Seat 1 leaves blind at 800 and lands at 1050. Seat 0 leaves
    on sight and is due at 1300."""
    options = Options.parse({"num_players": 2, "flip_ms": 500, "latency_ms": [300, 250]})
    slaps = [[8, 1, SLAP], [10, 0, SLAP]]
    return Replay(options, 0, ["Ann", "Bo"], ["7 2 3", "7 4 5"], ticks=25, actions=slaps)


def scene_at(ms, replay=None):
    return Playback((replay or race()).snapshots()).seek(ms)


def shot(scene, ms, viewer=None):
    return Picture(["Ann", "Bo"], viewer).pixels(scene, ms)


def test_a_blind_hand_travels_before_the_card_turns():
    scene = scene_at(925)
    [hand] = scene.hands.values()
    assert scene.snapshot["pile"] == ["7"] and hand.blind and hand.reach(925) == 0.5
    assert not np.array_equal(shot(scene, 925), shot(scene, 975))


def test_the_losing_hand_stops_where_it_was_beaten_and_both_go_home():
    scene = scene_at(1100)
    winner, loser = scene.hands.values()
    assert (winner.reach(1100), loser.reach(1100)) == (1, 50 / 300)
    assert winner.reach(1050 + LINGER_MS) == loser.reach(1050 + LINGER_MS) == 0
    assert not scene_at(2500).hands


def test_the_caption_says_who_won_with_what_and_by_how_much():
    scene = scene_at(1100)
    how = captions.how_taken(scene.snapshot["last_collection"], scene.winning_hand.blind)
    assert how == "took 2 cards: double, slapped blind, by 250 ms"
    strips = [shot(scene_at(ms), ms)[-STRIP:, : WIDTH - 100] for ms in (1000, 1100)]
    assert len(np.unique(strips[0])) <= 3 < len(np.unique(strips[1]))


def test_a_player_sees_neither_hands_in_flight_nor_a_hint():
    idle = race()
    idle.actions = []
    scenes = scene_at(1025), scene_at(1025, idle)
    assert np.array_equal(*(shot(scene, 1025, viewer=0) for scene in scenes))
    assert not np.array_equal(*(shot(scene, 1025) for scene in scenes))
    plain = Scene(scenes[1].snapshot | {"patterns": []})
    assert np.array_equal(shot(plain, 1025, viewer=0), shot(scenes[1], 1025, viewer=0))


@pytest.mark.parametrize(
    "change",
    [
        {"flip_owner": 0},
        {"collect_next": True},
        {"burnt": ["2"]},
        {"challenge": {"seat": 0, "chances": 2}},
        {"locked_out": [0]},
        {"out": [0]},
        {"hands": [["2"], ["7", "4", "5"]]},
        {"patterns": ["double"]},
        {"over": True, "winner": 1},
    ],
)
def test_each_fact_of_the_table_changes_the_picture(change):
    snapshot = scene_at(700).snapshot
    assert not np.array_equal(shot(Scene(snapshot), 700), shot(Scene(snapshot | change), 700))


def test_every_card_has_a_face_of_its_own():
    cards = [(rank, suit) for rank in RANKS for suit in ("sh" if rank == "*" else "shdc")]
    assert len({pygame.image.tobytes(card_face(*card), "RGBA") for card in cards}) == 54


@pytest.mark.parametrize("seats", range(2, 9))
def test_plates_and_stacks_lie_apart_on_the_table(seats):
    places = Picture([""] * seats).places
    boxes = [pygame.Rect((0, 0), PLATE).move_to(center=place.plate) for place in places]
    boxes += [pygame.Rect(0, 0, 64, 64).move_to(center=place.stack) for place in places]
    for box in boxes:
        assert pygame.Rect(0, 0, WIDTH, HEIGHT - STRIP).contains(box)
        assert len(box.collidelistall(boxes)) == 1


@settings(max_examples=60)
@given(st.text(st.characters(), max_size=40), st.sampled_from([1, 1000]))
def test_any_name_fits_its_plate(name, repeats):
    assert 0 < paint.lettering(name * repeats, 15, width=148).width <= 148


def test_the_bundled_font_has_letters_beyond_ascii():
    letters = "éŁßΩДשم\ue123"  # the last is in no font
    drawn = {pygame.image.tobytes(paint.lettering(each, 15), "RGBA") for each in letters}
    assert len(drawn) == len(letters)
