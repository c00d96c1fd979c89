"""A window for pictures, and the keys pressed in it."""

import os

import pygame

from ers_env.parsing import InputError
from ers_env.render.paint import NIGHT, put
from ers_env.render.picture import SIZE

TITLE = "Egyptian Rat Screw"
FRAME_MS = 1000 / 60


class NoDisplay(InputError):
    """There is no screen to open a window on."""


class Window:
    """A window on a real screen, or on a dummy one if `SDL_VIDEODRIVER` asks for that.

    With `must_be_seen`, a dummy screen is refused.
    """

    def __init__(self, advice: str, must_be_seen: bool = False) -> None:
        os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")  # or SDL would swallow SIGTERM
        try:
            pygame.display.init()
            screenless = pygame.display.get_driver() in ("dummy", "offscreen")
            if screenless and (must_be_seen or not os.environ.get("SDL_VIDEODRIVER")):
                raise pygame.error("none was found")
            if pygame.display.get_driver() == "x11":  # OpenGL may be emulated, and far slower
                os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
            self._window = pygame.Window(TITLE, SIZE, resizable=True)
        except pygame.error as error:
            raise NoDisplay(f"a window needs a display ({error}): {advice}") from None
        self.is_open = True
        pygame.register_quit(self.close)

    def show(self, picture: pygame.Surface) -> None:
        if not self.is_open:
            return
        screen = self._window.get_surface()
        if screen.size != picture.size:
            screen.fill(NIGHT)
            fitted = picture.get_rect().fit(screen.get_rect())
            picture = pygame.transform.smoothscale(picture, fitted.size)
        put(screen, picture, screen.get_rect().center)
        self._window.flip()

    def poll(self) -> list[int]:
        """The keys that went down since the last call. The close button counts as Escape."""
        return [
            event.key if event.type == pygame.KEYDOWN else pygame.K_ESCAPE
            for event in (pygame.event.get() if self.is_open else [])
            if event.type in (pygame.KEYDOWN, pygame.WINDOWCLOSE, pygame.QUIT)
        ]

    def close(self) -> None:
        if self.is_open and pygame.display.get_init():
            self._window.destroy()
        self.is_open = False
