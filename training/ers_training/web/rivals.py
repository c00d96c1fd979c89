"""The rivals that a page offers: a ladder that ends with the champion, and the writer's own."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ers_env import Options
from ers_training.human.levels import LEVELS, with_person

CHAMPION = "net-memory-v2"
RUNGS = {  # how they play, how fast their own hands are, and their names
    "easy": ("careless", " and slow", "Sloth Panda Snail Koala Tortoise Walrus Dodo"),
    "medium": ("slap on sight", ", at human speed", "Fox Otter Hare Badger Magpie Gecko Lemur"),
    "hard": ("count cards", ", and are fast", "Cobra Falcon Jackal Lynx Mantis Viper Osprey"),
    "champion": ("our strongest network", "", "Ra Isis Thoth Bastet Horus Sobek Anubis"),
}


class Rivals(NamedTuple):
    """One choice on the page's first screen. `names` and `agents` leave out the person's seat."""

    title: str
    about: str
    options: Options
    names: Sequence[str]
    agents: Sequence[str]


def ladder(table: dict[str, Any]) -> list[Rivals]:
    rungs = []
    for level, (agent, latency) in (LEVELS | {"champion": (CHAMPION, "human")}).items():
        options, (about, speed, names) = with_person({"latency_ms": latency} | table), RUNGS[level]
        about += "" if "latency_ms" in table else speed
        seats = options.num_players - 1
        rungs.append(Rivals(level.title(), about, options, names.split()[:seats], [agent] * seats))
    return rungs


def chosen_rivals(agents: Sequence[str], table: dict[str, Any]) -> Rivals:
    """One agent for all the other seats, or one for each."""
    options = with_person(table)
    seated = list(agents) * ((options.num_players - 1) // len(agents))
    names = list(map(_short_name, seated))
    return Rivals(", ".join(dict.fromkeys(names)), "chosen for this page", options, names, seated)


def _short_name(agent: str) -> str:
    """A file or a run is called by its last part: a page should not tell where it lay."""
    path = Path(agent)
    if path.name == "policy.safetensors":  # every run's has this name
        path = path.absolute().parent
    return path.name.removesuffix(".safetensors") or agent
