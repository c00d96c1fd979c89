"""What `kernel.wasm` is made from, and whether it still matches this installation's kernel."""

import ast
import hashlib
import inspect
import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ers_env import Options, cards, layout, shapes
from ers_env.kernel import chairs, entry, state
from ers_env.kernel.tally import TALLY
from ers_env.latency import PRESETS

MODULE = Path(__file__).with_name("kernel.wasm")
EXPORTS = ("deal_tables", "play_tables", "observe_seats", "observe_ahead", "draw_uniforms")
STALE = (
    "the kernel has changed since it was compiled for the browser: in a clone, run "
    "python tools/build_wasm.py"
)


def facts() -> dict[str, Any]:
    """The layouts and constants that the page needs. They are stored in `kernel.wasm`."""
    records = {"table": state.TABLE, "rules": state.RULES, "chair": chairs.CHAIR, "tally": TALLY}
    records["quantiles"] = state.QUANTILES
    widest = layout.LEVELS["known"]
    return {
        "records": {name: _describe(record) for name, record in records.items()},
        "fields": {
            name: {"start": at.start, "stop": at.stop, "scale": widest.fields[name].unit.scale}
            for name, at in widest.slices.items()
        },
        "widths": {name: level.width for name, level in layout.LEVELS.items()},
        "chooses": {"tick": chairs.BY_TICK, "event": chairs.BY_EVENT, "rule": chairs.BY_RULE},
        "actions": {"wait": state.WAIT, "slap": state.SLAP, "flip": state.FLIP},
        "plans": chairs.STEP_TICKS + 1,
        "events": state.EVENTS,
        "outcomes": state.OUTCOMES,
        "patterns": layout.PATTERNS,
        "shapeSigns": shapes.SIGNS,
        "maxShapes": state.MAX_SHAPES,
        "maxQuantiles": state.MAX_QUANTILES,
        "penalties": layout.PENALTIES,
        "ranks": cards.RANKS,
        "letters": cards.LETTERS,
        "suitStep": cards.SUIT_STEP,
        "maxCards": cards.MAX_CARDS,
        "maxSeats": cards.MAX_SEATS,
        "longestMs": layout.LONGEST_MS,
        "presets": PRESETS,
        "defaults": asdict(Options()) | Options().as_dict(),
    }


def stamp() -> str:
    """A hash of the facts, and of the code and constants that the exports reach. Comments,
    docstrings, annotations, the machine and Python's version have no part in it."""
    reached: dict[str, Any] = {}
    for name in EXPORTS:
        _reach(getattr(entry, name), reached)
    return hashlib.sha256(json.dumps([facts(), reached], sort_keys=True).encode()).hexdigest()


def is_stale() -> bool:
    return stamp().encode() not in MODULE.read_bytes()


def _describe(kind: np.dtype) -> dict[str, Any]:
    """Describe a scalar by its type and size, and a record by its size and fields."""
    if kind.fields is None:
        return {"type": kind.name, "size": kind.itemsize}
    fields = {
        name: {"offset": offset, **_describe(field.base)}
        for name, (field, offset, *_) in kind.fields.items()
    }
    return {"size": kind.itemsize, "fields": fields}


def _reach(compiled: Callable[..., Any], reached: dict[str, Any]) -> None:
    function = inspect.unwrap(compiled)
    key = f"{function.__module__}.{function.__name__}"
    if key in reached:
        return
    tree: Any = ast.parse(inspect.getsource(function)).body[0]
    body = tree.body[1:] if ast.get_docstring(tree) else tree.body
    reached[key] = [[argument.arg for argument in tree.args.args], _outline(body)]
    names = {node.id for line in body for node in ast.walk(line) if isinstance(node, ast.Name)}
    for name in names & set(function.__globals__):
        value = function.__globals__[name]
        if inspect.isfunction(value):
            _reach(value, reached)
        elif not inspect.ismodule(value):
            reached[f"{function.__module__}.{name}"] = repr(value)


def _outline(node: Any) -> Any:
    """Like `ast.dump`, without the empty fields, which differ between Python's versions."""
    if isinstance(node, ast.AST):
        fields = {name: value for name, value in ast.iter_fields(node) if value not in (None, [])}
        return [type(node).__name__, {name: _outline(value) for name, value in fields.items()}]
    return list(map(_outline, node)) if isinstance(node, list) else repr(node)
