"""The render modes that every environment offers."""

import warnings
from typing import Any

from ers_env.options import Options
from ers_env.parsing import choice
from ers_env.render.text import render_text

RENDER_MODES = ["ansi"]


class Renderer:
    def __init__(self, mode: str | None, options: Options) -> None:
        self.mode = None if mode is None else choice("render_mode", mode, RENDER_MODES)
        self.fps = 1000 / options.tick_ms

    def render(self, snapshot: dict[str, Any]) -> Any:
        if self.mode is None:
            warnings.warn(f"render() needs a render_mode: {', '.join(RENDER_MODES)}", stacklevel=3)
            return None
        return render_text(snapshot)

    def close(self) -> None:
        """Text holds nothing open."""
