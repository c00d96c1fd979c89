"""The page's engine under Node, and the same games in Python to compare it with."""

import hashlib
import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

from ers_agents import load_agent
from ers_env.engine.lineup import Lineup
from ers_env.engine.tables import Tables
from ers_env.replay import DRAWN, Replay
from ers_training.web import wasm
from ers_training.web.page import pack_agent

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")


def in_node(task, cases):
    command = ["node", Path(__file__).with_name("driver.js"), wasm.MODULE]
    jobs = json.dumps([[task, case] for case in cases])
    done = subprocess.run(command, input=jobs, capture_output=True, encoding="utf-8", timeout=600)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def text_of(replay):
    with TemporaryDirectory() as folder:
        replay.save(Path(folder, "game.json"))
        return Path(folder, "game.json").read_text()


def replay_of(text):
    with TemporaryDirectory() as folder:
        Path(folder, "game.json").write_text(text, encoding="utf-8")
        return Replay.load(Path(folder, "game.json"))


def setup_of(deal, agents):
    return {"deal": text_of(deal), "rivals": [pack_agent(agent, deal.options) for agent in agents]}


def games_in_node(games):
    """Each game is given as the arguments of `in_python`."""
    cases = [setup_of(deal, agents) | {"moves": moves} for deal, agents, moves in games]
    results = in_node("game", cases)
    assert [found for found in results if "error" in found] == []
    return results


def moves_of(replay):
    """The person's action and latency in each tick."""
    moves = [[0, DRAWN]] * replay.ticks
    for tick, seat, *move in replay.actions:
        if seat == 0:
            moves[tick] = [*move, DRAWN][:2]
    return moves


def in_python(deal, agents, moves):
    """What the driver's task `game` gives, from the native kernel."""
    replay, tables = replace(deal, ticks=0, actions=[]), Tables(1, deal.options)
    lineup = Lineup(tables, [load_agent(agent) for agent in agents], callers=1)
    lineup.deal(np.zeros(1, np.int64), [deal.seed], deal.setup)
    dealt, course = tables.records.tobytes().hex(), hashlib.sha256()
    latencies = np.full(tables.shape, DRAWN)
    for tick, (action, latencies[0, 0]) in enumerate(moves, 1):
        if tables.over[0]:
            break
        lineup.step(np.array([[action]]), latencies)
        replay.record(lineup.actions[0], latencies[0])
        course.update(tables.records.view(np.uint8))
        course.update(tables.observe(np.array([tick % tables.shape[1]]), "known"))
    rulebook = tables._rulebook.tobytes().hex()
    return {"rulebook": rulebook, "dealt": dealt, "course": course.hexdigest(), "replay": replay}


def assert_rivals_played_as_in_python(replay, agent):
    assert any(seat for _, seat, *_ in replay.actions)
    assert in_python(replay, [agent] * len(replay.names[1:]), moves_of(replay))["replay"] == replay
