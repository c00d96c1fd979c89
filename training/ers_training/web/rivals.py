"""The rivals that a page offers: a ladder that ends with the champion, and the writer's own."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ers_env import Options
from ers_training.human.levels import LEVELS, with_person

CHAMPION, OLD_CHAMPION = "net-lookahead-v1", "net-memory-v2"
RUNGS = {  # how they play, how fast their own hands are, and their names
    "easy": ("careless", " and slow", "Sloth Panda Snail Koala Tortoise Walrus Dodo"),
    "medium": ("slap on sight", ", at human speed", "Fox Otter Hare Badger Magpie Gecko Lemur"),
    "hard": ("count cards", ", and are fast", "Cobra Falcon Jackal Lynx Mantis Viper Osprey"),
    "champion": ("our strongest network", "", "Ra Isis Thoth Bastet Horus Sobek Anubis"),
}


class Rivals(NamedTuple):
    """One choice on the page's first screen. `names` and `agents` leave out the person's seat."""

    id: str  # a browser stores its best games under this, so it never passes to another rival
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
        title, seated = level.title(), [agent] * seats
        key = agent if agent == CHAMPION else title
        rungs.append(Rivals(key, title, about, options, names.split()[:seats], seated))
    return rungs


def old_champion(top_rung: Rivals) -> Rivals:
    """The top rung up to release 0.3, whose bests browsers have stored under "Champion"."""
    agents = [OLD_CHAMPION] * len(top_rung.agents)
    return top_rung._replace(id="Champion", title="Old champion", about=OLD_CHAMPION, agents=agents)


def chosen_rivals(agents: Sequence[str], table: dict[str, Any]) -> Rivals:
    """Seat one agent in all the other seats, or one in each."""
    options = with_person(table)
    seated = list(agents) * ((options.num_players - 1) // len(agents))
    names = list(map(_short_name, seated))
    title = ", ".join(dict.fromkeys(names))
    return Rivals(title, title, "chosen for this page", options, names, seated)


def rivals_of_file(path: Path, agents: Sequence[str], table: dict[str, Any]) -> list[Rivals]:
    """A choice for each agent that a settings file plays against. They take the file's name."""
    name, choices = path.stem[0].upper() + path.stem[1:], []
    for agent in agents:
        rivals = chosen_rivals([agent], table)
        choices.append(
            rivals._replace(
                title=name if len(agents) == 1 else f"{name}: {rivals.title}",
                about=f"with a hand of {rivals.options.latency_ms[1].mean:.0f} ms",
                names=[name] * len(rivals.names),
            )
        )
    return choices


def _short_name(agent: str) -> str:
    """The last part of a file's or a run's path, so that a page does not reveal its folders."""
    path = Path(agent)
    if path.name == "policy.safetensors":  # every run's has this name
        path = path.absolute().parent
    return path.name.removesuffix(".safetensors") or agent
