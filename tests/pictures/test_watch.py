"""`ers watch` and `ers replay`: the window's keys, and the files that they write."""

import re
import shlex
from pathlib import Path

import numpy as np
import pygame
import pytest
from PIL import Image, ImageSequence

from ers_env.render.movie import FRAME_MS, Movie
from ers_env.render.viewer import HOLD_MS, Viewer
from ers_env.replay import Replay
from tables import ROOT, SAMPLES

DOCS = ROOT / "docs"
SAMPLE = SAMPLES / "replay.json"
GAME = ("random:p=0.3", "reflex", "--seed", 1)


def frames_of(path):
    """The picture that shows in each `FRAME_MS`."""
    with Image.open(path) as movie:
        for frame in ImageSequence.Iterator(movie):
            pixels = np.asarray(frame.convert("RGB"), np.int16)
            yield from [pixels] * (frame.info["duration"] // FRAME_MS)


@pytest.mark.parametrize(("suffix", "tolerance"), [(".GIF", 0.3), (".webp", 3)])
def test_a_movie_holds_the_pictures_and_a_replay_makes_it_again(ers, tmp_path, suffix, tolerance):
    direct, again = (tmp_path / "mes films" / f"{name}{suffix}" for name in ("été", "again"))
    clip = ("--start", 0.6, "--seconds", 0.8, "--speed", 2)
    assert ers("watch", *GAME, *clip, "--save", direct)[0] == 0
    assert ers("watch", *GAME, "--seconds", 5, "--save", tmp_path / "game.json")[0] == 0
    assert ers("replay", tmp_path / "game.json", *clip, "--save", again)[0] == 0
    assert direct.read_bytes() == again.read_bytes()
    drawn = list(Movie(Replay.load(tmp_path / "game.json"), 600, 1400, 2).frames())
    assert len(drawn) == 10 and not np.array_equal(drawn[0], drawn[-1])
    for stored, frame in zip(frames_of(direct), drawn, strict=True):
        assert np.abs(stored - frame).mean() < tolerance


def test_still_frames_of_a_gif_are_merged(ers, tmp_path):
    ers("watch", "never", "--seconds", 0.4, "--save", tmp_path / "still.gif")
    with Image.open(tmp_path / "still.gif") as movie:
        assert (movie.n_frames, movie.info["duration"], movie.info["loop"]) == (1, 400, 0)


def test_a_movie_without_seconds_is_kept_short(ers, tmp_path, monkeypatch):
    monkeypatch.setattr("ers_training.cli.clip.MOVIE_SECONDS", 0.2)
    assert "--seconds makes it longer" in ers("watch", *GAME, "--save", tmp_path / "a.gif")[2]
    assert len(list(frames_of(tmp_path / "a.gif"))) == 5


def test_a_replay_is_the_whole_game_and_needs_no_extra(ers, tmp_path, monkeypatch):
    monkeypatch.setattr("ers_env.extras.find_spec", lambda _: None)
    words = ("watch", "reflex", "never", "never", "--seed", 4, "--hands", "7 2", "7", "")
    status, out, _ = ers(*words, "--save", tmp_path / "game.json")
    replay = Replay.load(tmp_path / "game.json")
    assert replay.names == ["reflex", "never 1", "never 2"]
    assert list(replay.snapshots())[-1]["winner"] is not None
    assert status == 0 and re.fullmatch(r"Winner: .*, after \d:\d\d \(seed 4\)\n", out)
    for command in ["watch", "never"], ["replay", SAMPLE], ["play"]:
        status, _, err = ers(*command)
        assert status == 2 and '".[render]"' in err


def test_a_replay_of_agents_is_replaced_but_no_other_file(ers, tmp_path):
    words = "watch", "never", "--seconds", 1, "--save", tmp_path / "game.json"
    assert ers(*words, "--seed", 1)[0] == ers(*words, "--seed", 2)[0] == 0
    assert Replay.load(tmp_path / "game.json").seed == 2
    (tmp_path / "game.json").write_text('{"scores": [3]}')
    status, _, err = ers(*words)
    assert status == 2 and "game-2.json" in err
    assert (tmp_path / "game.json").read_text() == '{"scores": [3]}'


def test_plain_pygame_is_not_taken_for_the_extra(ers, monkeypatch):
    monkeypatch.delattr(pygame, "IS_CE")
    status, _, err = ers("watch", "never")
    assert status == 2 and "pip uninstall -y pygame pygame-ce" in err


def test_the_documented_command_for_the_gif_shows_a_blind_slap_win(ers, tmp_path):
    page = (DOCS / "watching.md").read_text(encoding="utf-8").replace("\\\n", "")
    words = shlex.split(re.search(r"^ers (.*)docs/images/blind-slap.gif", page, re.M)[1])
    assert ers(*words, tmp_path / "game.json")[0] == 0
    start_ms = 1000 * float(words[words.index("--start") + 1])
    events = [e for each in Replay.load(tmp_path / "game.json").snapshots() for e in each["events"]]
    assert any(e.get("outcome") == "won" and e["blind"] and e["sent_ms"] > start_ms for e in events)
    assert (DOCS / "images" / "blind-slap.gif").stat().st_size < 10**6


def test_the_keys_pause_step_and_change_the_speed():
    replay = Replay.load(SAMPLE)
    viewer = Viewer(replay.snapshots(), replay.names, 0, 1)

    def tick_after(*keys, real_ms):
        for key in keys:
            viewer.press(key)
        viewer.pass_time(real_ms)
        return viewer.playback.scene.tick

    assert tick_after(real_ms=250) == 2
    assert tick_after(pygame.K_SPACE, real_ms=1000) == 2
    assert tick_after(pygame.K_RIGHT, pygame.K_RIGHT, real_ms=1000) == 4
    assert tick_after(pygame.K_SPACE, pygame.K_UP, real_ms=100) == 6
    assert tick_after(pygame.K_DOWN, pygame.K_DOWN, real_ms=400) == 8
    assert not viewer.finished
    assert tick_after(real_ms=2 * (replay.duration_ms + HOLD_MS)) == replay.ticks
    assert viewer.finished


def test_the_window_plays_to_the_end_and_closes(ers, monkeypatch):
    monkeypatch.setattr("ers_env.render.viewer.HOLD_MS", 0)
    status, out, _ = ers("replay", SAMPLE, "--speed", 64)
    assert status == 0 and out.startswith("Winner: Zoë")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["reflx"], "did you mean 'reflex'"),
        (["never"] * 9, "at most 8"),
        (["never", "never", "--num-players", 3], "give one agent or 3, not 2"),
        (["never", "--names", "Ann"], "4 names"),
        (["never", "--save", "game.mp4"], ".gif or .webp or .json"),
        (["never", "--save", "folder.gif"], "is a folder"),
        (["never", "--seconds", "0"], "--seconds must be"),
        (["never", "--seconds", "1e4", "--save", "long.gif"], "to 3,600"),
        (["never", "--speed", "fast"], "--speed must be"),
        (["never", "--start", 9, "--max-cycles", 5, "--save", "late.gif"], "at most 0.5"),
    ],
)
def test_mistakes_are_refused_and_leave_nothing(ers, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    Path("folder.gif").mkdir()
    status, out, err = ers("watch", *words)
    assert (status, out) == (2, "") and message in err
    assert [path.name for path in tmp_path.iterdir()] == ["folder.gif"]
