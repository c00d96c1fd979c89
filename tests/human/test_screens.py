"""What the screens of `ers play` tell a person."""

import pygame
import pytest

from ers_env import Options
from ers_env.layout import PATTERNS
from ers_env.render.picture import SIZE
from ers_env.replay import Replay
from ers_training.human import screens
from ers_training.human.live_game import LiveGame
from ers_training.human.rules import EXAMPLES


@pytest.fixture
def written(monkeypatch):
    """The words that the screens draw."""
    words, lettering = [], screens.lettering

    def note(text, *how, **more):
        words.append(text)
        return lettering(text, *how, **more)

    monkeypatch.setattr(screens, "lettering", note)
    return words


def test_the_first_screen_explains_a_challenge_where_there_are_any(written):
    screens.welcome(pygame.Surface(SIZE), Options(chances="J=1 A=3"))
    assert {"starts when J or A turns", "J 1,  A 3", "the challenger takes the pile"} <= {*written}
    written.clear()
    screens.welcome(pygame.Surface(SIZE), Options(chances=""))
    assert "challenge" not in " ".join(written)


def test_a_challenge_is_explained_while_it_lasts(written):
    replay = Replay(Options(num_players=2), 0, ["You", "it"], hands=["J 2", "3 4"])
    game, lines = LiveGame(replay, ["never"]), []
    while not game.snapshot["collections"]:
        if game.step()["events"]:
            written.clear()
            screens.in_play(pygame.Surface(SIZE), game, "")
            lines.append([text for text in written if "left" not in text])
    assert lines == [
        ["Challenge: only J, Q, K or A answers it"],
        ["No answer: the challenger takes the pile"],
        [],
    ]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_each_example_shows_its_pattern(pattern):
    cards = EXAMPLES[pattern].cards
    options = Options(num_players=2, patterns=pattern, chances="")
    game = LiveGame(Replay(options, 0, ["a", "b"], hands=[cards, ""]), ["never"])
    while game.snapshot["pile"] != cards.split() and game.snapshot["tick"] < 50:
        game.step()
    assert game.snapshot["patterns"] == [pattern]
