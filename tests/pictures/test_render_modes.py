"""The render modes `rgb_array` and `human`."""

import copy
import os
import pickle

import gymnasium
import numpy as np
import pygame
import pytest
from pettingzoo.test import render_test

from envs.kinds import started, step
from ers_env import SLAP, ers_v0
from ers_env.render import paint
from ers_env.render.picture import HEIGHT, WIDTH
from programs import python


def test_pettingzoo_accepts_every_mode():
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


@pytest.mark.parametrize("kind", ["aec", "parallel", "single", "vector"])
@pytest.mark.parametrize("mode", ["rgb_array", "human"])
def test_a_copy_made_in_mid_game_draws_alike(kind, mode):
    env = started(kind, render_mode=mode, tick_ms=5, flip_ms=10, latency_ms=15)
    for _ in range(9):
        step(kind, env, SLAP)
        env.render()
    twins = [env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    frames = []
    for twin in twins:
        step(kind, twin, SLAP)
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


def test_a_picture_needs_no_display_or_system_font():
    script = """if True:
        import sys
        from ers_env import ers_v0
        env = ers_v0.env(render_mode="rgb_array")
        env.reset()
        assert env.render().std() > 20
        import pygame.sysfont
        assert not pygame.display.get_init() and not pygame.sysfont.Sysfonts
        assert "matplotlib" not in sys.modules
        ers_v0.env(render_mode="human").reset()
    """
    done = python("-c", script, env=os.environ | {"SDL_VIDEODRIVER": "none"})
    assert done.stdout == ""
    assert "needs a display" in done.stderr and "rgb_array" in done.stderr


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr("ers_env.extras.find_spec", lambda _: None)
    with pytest.raises(ImportError, match=r"\[render\]"):
        ers_v0.env(render_mode="rgb_array")
