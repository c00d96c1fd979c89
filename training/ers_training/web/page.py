"""The page as one file: its markup, style and scripts, the kernel, the rivals and a replay."""

import json
import re
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ers_agents import load_agent
from ers_agents.loading import is_built_in
from ers_agents.network import Network
from ers_agents.policy_file import write_policy
from ers_env import InputError, Options
from ers_env.engine.player import Player
from ers_env.replay import Replay
from ers_training.human.levels import with_person
from ers_training.web import wasm
from ers_training.web.bundle import bundle
from ers_training.web.examples import examples
from ers_training.web.rivals import Rivals, ladder, old_champion

HERE = Path(__file__).parent
# The first two play the coach in lessons. The third finds the drill's near misses.
BASELINES = {"never": "never", "reflex": "reflex", "fooled": "sloppy:fooled=1"}


def game_page(
    table: dict[str, Any] | None = None, others: Sequence[Rivals] = (), replay: Replay | None = None
) -> str:
    """A page with the options in `table`. It offers the ladder and the rivals in `others`, and
    opens on `replay` if there is one."""
    table = table or {}
    options, rungs = with_person(table), ladder(table)
    retired = old_champion(rungs[-1])
    agents = list(
        dict.fromkeys(agent for each in (*rungs, retired, *others) for agent in each.agents)
    )

    def packed(rivals: Rivals) -> dict[str, Any]:
        places = list(map(agents.index, rivals.agents))
        return rivals._asdict() | {"options": rivals.options.as_dict(), "agents": places}

    content = {
        "kernel": b64encode(wasm.MODULE.read_bytes()).decode(),
        "options": options.as_dict(),
        "ladder": list(map(packed, rungs)),
        "retired": packed(retired),
        "others": list(map(packed, others)),
        "agents": [pack_agent(agent, options) for agent in agents],
        "baselines": {name: pack_agent(agent, options) for name, agent in BASELINES.items()},
        "examples": examples(options),
        "replay": replay and _stored(replay.save).decode(),
    }
    parts = {
        "style": (HERE / "page.css").read_text(encoding="utf-8"),
        "script": bundle(HERE / "scripts" / "main.js"),
        "content": json.dumps(content).replace("<", "\\u003c"),  # so no name can end the script
    }
    template = (HERE / "page.html").read_text(encoding="utf-8")
    return re.sub(r"\{\{ (\w+) \}\}", lambda slot: parts[slot[1]], template)


def pack_agent(agent: str, options: Options) -> dict[str, Any] | str:
    """A baseline as the kernel's number for it and its parameters, or a policy file in base64."""
    policy = load_agent(agent)
    if isinstance(policy, Network) and is_built_in(policy):
        weights_alone = replace(policy, trained_on=(), training={})
        return b64encode(_stored(lambda path: write_policy(path, weights_alone))).decode()
    if (player := Player(policy, options, 1)).is_compiled:
        return {name: player.chair[name].tolist() for name in ("rule", "parameters")}
    raise InputError(
        f"{agent} cannot play in a browser: it is Python code, and a page takes only baselines and "
        "policy files. Meet it with ers play --against"
    )


def _stored(save: Callable[[Path], None]) -> bytes:
    """Return the bytes that `save` writes to a file."""
    with TemporaryDirectory() as folder:
        save(Path(folder, "file"))
        return Path(folder, "file").read_bytes()
