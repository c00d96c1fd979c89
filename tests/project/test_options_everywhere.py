"""The rarer options, carried from a sweep through a run and a replay to a picture."""

import csv
import json

from PIL import Image

from ers_env import Options
from ers_env.replay import Replay
from ers_training.sweep.running import run_elsewhere
from ers_training.sweep.trials import read_trials

TABLE = {"num_players": 2, "ranks": "2 3 J", "suits": 2, "sight_ms": [300, 0], "max_cycles": 200}
TABLE |= {"latency_ms": "q:250/340/900", "patterns": "double 2-3"}
SWEEP = "version = 2\nsteps = 1\nnum_tables = 2\nagainst = 'reflex'\neval_games = 2\n"


def test_the_rarer_options_reach_every_command(ers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    grid, run, table = tmp_path / "grid.toml", tmp_path / "run", Options.parse(TABLE)
    grid.write_text(SWEEP + "".join(f"{name} = {value!r}\n" for name, value in TABLE.items()))
    run.mkdir()
    for name, data in run_elsewhere(*read_trials(grid)).items():
        if "/" not in name:
            (run / name).write_bytes(data)
    assert Options.parse(json.loads((run / "evaluation.json").read_text())["options"]) == table

    config = "--config", run / "settings.toml"
    assert ers("eval", run, *config, "--games", 4, "--events", "events.csv")[0] == 0
    events = csv.DictReader((tmp_path / "events.csv").read_text().splitlines())
    assert {row["rank"] for row in events if row["event"] == "flip"} == {"2", "3", "J"}

    told = ers("watch", "counter", "reflex", *config, "--seed", 1, "--save", "game.json")[1]
    replay = Replay.load("game.json")
    assert replay.options == table and sum(map(len, next(replay.snapshots())["hands"])) == 6
    end = replay.duration_ms / 1000
    assert ers("replay", "game.json", "--start", end - 0.2, "--save", "end.gif")[1] == told
    with Image.open("end.gif") as picture:
        assert picture.n_frames > 1
