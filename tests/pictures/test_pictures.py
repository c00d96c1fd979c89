"""The render modes `rgb_array` and `human`, and what a picture shows."""

import copy
import os
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pettingzoo.test import render_test

from ers_env import SLAP, Options, ers_v0
from ers_env.cards import RANKS
from ers_env.render import captions, paint
from ers_env.render.picture import HEIGHT, PLATE, STRIP, WIDTH, Picture
from ers_env.render.scene import LINGER_MS, Playback, Scene
from ers_env.render.sprites import card_face
from ers_env.replay import Replay

KINDS = {
    "aec": (ers_v0.env, lambda env: env.step(SLAP)),
    "parallel": (ers_v0.parallel_env, lambda env: env.step({"player_0": SLAP})),
    "single": (lambda **o: gymnasium.make("ers_env:ERS-v0", **o), lambda env: env.step(SLAP)),
    "vector": (lambda **o: gymnasium.make_vec("ers_env:ERS-v0", 2, **o), lambda e: e.step([1, 0])),
}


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


def test_pettingzoo_render_test():
    render_test(lambda **options: ers_v0.env(tick_ms=10, **options))


def test_record_video_writes_every_tick(tmp_path):
    from moviepy import VideoFileClip

    env = gymnasium.make("ers_env:ERS-v0", render_mode="rgb_array", max_cycles=9)
    with gymnasium.wrappers.RecordVideo(env, tmp_path / "videos") as env:
        env.reset(seed=0)
        while not env.step(SLAP)[3]:
            pass
    [video] = (tmp_path / "videos").glob("*.mp4")
    with VideoFileClip(video) as clip:
        assert (clip.size, clip.fps) == ([WIDTH, HEIGHT], 10)
        assert clip.duration in (0.9, 1)  # moviepy may round the last frame away


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("mode", ["rgb_array", "human"])
def test_a_copy_made_in_mid_game_draws_alike(kind, mode):
    make, step = KINDS[kind]
    env = make(render_mode=mode, tick_ms=5, flip_ms=10, latency_ms=15)
    env.reset(seed=0)
    for _ in range(9):
        step(env)
        env.render()
    twins = [env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    frames = []
    for twin in twins:
        step(twin)
        frames.append(twin.render())
        twin.close()
    if mode == "human":
        assert frames == [None] * 3
    else:
        assert np.shape(frames[0])[-3:] == (HEIGHT, WIDTH, 3)
        assert all(np.array_equal(frame, frames[0]) for frame in frames)


def test_a_frame_belongs_to_the_caller_and_a_reset_leaves_no_trace():
    env = ers_v0.parallel_env(render_mode="rgb_array")
    env.reset(seed=0)
    first = env.render()
    kept = first.copy()
    for _ in range(15):
        env.step({"player_1": SLAP})
        later = env.render()
    assert np.array_equal(first, kept) and not np.array_equal(first, later)
    first[:] = 0
    env.reset(seed=0)
    assert np.array_equal(env.render(), kept)


@pytest.mark.parametrize("mode", ["rgb_array", "human"])
def test_drawing_goes_on_after_another_environment_shuts_pygame_down(mode):
    env = ers_v0.parallel_env(render_mode=mode, tick_ms=1)
    env.reset(seed=0)
    before = env.render()
    pygame.display.quit()
    pygame.quit()
    paint.lettering.cache_clear()
    assert np.array_equal(env.render(), before)
    env.close()


def test_a_closed_window_stays_closed_and_the_game_goes_on():
    env = ers_v0.parallel_env(render_mode="human", tick_ms=1)
    env.reset(seed=0)
    pygame.event.post(pygame.event.Event(pygame.WINDOWCLOSE))
    for _ in range(3):
        env.step({})
    assert env._renderer._window is None and env.snapshot()["tick"] == 3


def test_pygame_comes_with_the_first_picture_and_needs_no_display_or_system_font():
    script = """if True:
        import sys
        from ers_env import ers_v0
        env = ers_v0.env(render_mode="rgb_array")
        env.reset()
        assert "pygame" not in sys.modules
        assert env.render().std() > 20
        import pygame.sysfont
        assert not pygame.display.get_init() and not pygame.sysfont.Sysfonts
        assert "matplotlib" not in sys.modules
        ers_v0.env(render_mode="human").reset()
    """
    blind = os.environ | {"SDL_VIDEODRIVER": "none"}
    done = subprocess.run([sys.executable, "-c", script], env=blind, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert "needs a display" in done.stderr and "rgb_array" in done.stderr


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr("ers_env.extras.find_spec", lambda _: None)
    with pytest.raises(ImportError, match=r"\[render\]"):
        ers_v0.env(render_mode="rgb_array")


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
def test_each_fact_shows(change):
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
