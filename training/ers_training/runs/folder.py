"""The run folder: what it holds, and when it may be written."""

import platform
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ers_agents.held_out import MARK, held_out_name, trained_against_held_out
from ers_agents.loading import POLICY_FILE, RUN_FILE, RUN_VERSION, read_run
from ers_agents.network import Network
from ers_agents.policy_file import AGENT_FILE, write_policy
from ers_env import InputError, Options
from ers_env.files import write_whole
from ers_env.stored import blaming, stamp, write_json
from ers_training.cores.naming import CODE_FOLDER, CoreName, refuse_other_core
from ers_training.output.folders import claimed, contents
from ers_training.output.terminal import optional_file
from ers_training.runs import curves, eval_curves
from ers_training.runs.agents import Agents, load_agents
from ers_training.settings import GivenSettings, Training, as_toml, join_settings, split_settings

RUNS, SETTINGS_FILE = Path("runs"), "settings.toml"
EVALUATIONS_FILE, EXPLOIT_FILE, TIMING_FILE = "evaluations.json", "exploit.json", "timing.png"
TRIAL_FILES = EVALUATION_FILE, GAMES_FILE = "evaluation.json", "games.csv"  # a sweep's results
MAY_CHANGE = ("steps", "device", "eval_games", "eval_every")  # when a run is resumed
BEFORE_A_CHECKPOINT = {
    RUN_FILE,
    SETTINGS_FILE,
    AGENT_FILE,
    CODE_FOLDER,
    "tensorboard",
    eval_curves.JSON_FILE,
    eval_curves.CSV_FILE,
}
LIBRARIES = "ers-env", "numpy", "numba", "gymnasium", "torch", "stable-baselines3", "sb3-contrib"


class Run:
    """A run's settings, its agents and the paths of its files."""

    agents: Agents  # loaded before anything is written

    def __init__(self, folder: Path, training: Training, tables: list[Options]) -> None:
        self.folder, self.training, self.tables = folder, training, tables
        self.policy = folder / POLICY_FILE
        self.checkpoint = folder / "checkpoint.safetensors"
        self.evaluations = folder / EVALUATIONS_FILE
        self.league = folder / "league"
        self.commands: list[list[str]] = []
        self.policy_steps = 0  # how long the final policy was trained, once there is one
        self.met: set[str] = set()  # the digests of the agents that it has trained with so far

    @property
    def finished(self) -> bool:
        return self.policy_steps >= self.training.total_steps and self.policy.exists()

    @property
    def agent(self) -> Path | str:
        """The name under which `load_agent` loads the run's policy."""
        return f"{self.folder / AGENT_FILE}:policy" if self.agents.core else self.folder

    @property
    def fair_share(self) -> float:
        return sum(1 / table.num_players for table in self.tables) / len(self.tables)

    def recipe(self) -> dict[str, Any]:
        """The settings that the run's policy files record."""
        agents = self.agents
        marks = {name for policy in agents.opponents if (name := held_out_name(policy))}
        marks.update(*map(trained_against_held_out, (agents.teacher, agents.start)))
        return self.training.recipe() | ({MARK: sorted(marks)} if marks else {})

    def finish(self, policy: Network, steps: int) -> None:
        """Write the final policy, and delete the results of any earlier one."""
        of_a_trial = TRIAL_FILES if self.folder.resolve().name.startswith("trial-") else ()
        for name in EVALUATIONS_FILE, EXPLOIT_FILE, TIMING_FILE, *of_a_trial:
            (self.folder / name).unlink(missing_ok=True)
        write_policy(self.policy, policy)
        self.policy_steps = steps
        self.save()

    def save(self) -> None:
        settings = join_settings(self.training, self.tables)
        versions = {"python": platform.python_version()} | {n: version(n) for n in LIBRARIES}
        record = stamp("run", RUN_VERSION) | {
            "seed": self.training.seed,
            "commands": self.commands,
            "versions": versions,
            "policy_steps": self.policy_steps,
            "agents": sorted(self.met | self.agents.digests),
            "settings": settings,
        }
        write_json(self.folder / RUN_FILE, record)
        write_whole(self.folder / SETTINGS_FILE, as_toml(settings))
        if self.agents.core:
            self.agents.core.copy_into(self.folder)


def default_folder(resume: bool) -> Path:
    """The highest of `runs/1`, `runs/2`, ... to resume, and otherwise the one after it."""
    numbers = [int(path.name) for path in RUNS.glob("*") if path.name.isdecimal()]
    return RUNS / str(max(1, max(numbers, default=0) + (not resume)))


@contextmanager
def open_run(
    folder: Path,
    given: GivenSettings,
    resume: bool,
    held_out_too: bool = False,
    check: Callable[[Run], None] = lambda run: None,
) -> Iterator[Run]:
    """Hold a new or resumed run. Nothing is written until its settings and `check` have passed."""
    _plan(folder, given, resume, held_out_too)
    with claimed(folder):
        # Plan again under the lock, as another command may just have finished here.
        run = _plan(folder, given, resume, held_out_too)
        check(run)
        if not run.finished:
            run.commands.append([Path(sys.argv[0]).name, *sys.argv[1:]])
            run.save()
        else:
            _refresh_curves(run)
        yield run


def _refresh_curves(run: Run) -> None:
    """Rewrite any CSV or picture of the curves that was locked when the run finished."""
    sheet, picture = run.folder / curves.CSV_FILE, run.folder / curves.PICTURE
    if run.checkpoint.exists():
        with optional_file(sheet):
            rows = curves.read_rows(run.checkpoint)
            if _last_steps(sheet) != str(run.policy_steps):
                curves.write_csv(sheet, rows)
            if picture.exists() and picture.stat().st_mtime < run.checkpoint.stat().st_mtime:
                curves.write_picture(picture, rows, run.fair_share)
    sheet = run.folder / eval_curves.CSV_FILE
    with optional_file(sheet):
        points = eval_curves.read_points(run.folder)
        if points and _last_steps(sheet) != str(points[-1]["steps"]):
            eval_curves.write_csv(sheet, points)


def _last_steps(sheet: Path) -> str:
    lines = sheet.read_text(errors="replace").splitlines() if sheet.is_file() else []
    return lines[-1].partition(",")[0] if lines else ""


def _plan(folder: Path, given: GivenSettings, resume: bool, held_out_too: bool) -> Run:
    held = {path.name for path in contents(folder)} if folder.is_dir() else set()
    learnt_nothing = RUN_FILE in held and held <= BEFORE_A_CHECKPOINT
    if learnt_nothing:
        read_run(folder)  # another program's run.json is not ours to replace
    if not held or (learnt_nothing and not resume):
        run = Run(folder, *given.parse())
    elif resume:
        run = _resumed(folder, given)
    elif (folder / RUN_FILE).exists():
        raise InputError(f"{folder} holds a run already: add --resume, or choose another --out")
    else:
        raise InputError(f"{folder} is not empty: give --out a new or empty folder")
    run.agents = load_agents(run.training, held_out_too)
    if run.agents.core and run.checkpoint.exists():
        run.agents.core.refuse_other_code(folder)
    if run.training.device == "cuda" and not import_module("torch").cuda.is_available():
        raise InputError("device is cuda, but PyTorch finds no GPU here: use --device cpu")
    return run


def _resumed(folder: Path, given: GivenSettings) -> Run:
    record = read_run(folder)
    with blaming(folder / RUN_FILE):
        training, tables = split_settings(record["settings"]).parse()
        commands, policy_steps = list(record["commands"]), int(record["policy_steps"])
        met = set(map(str, record.get("agents", ())))
    if len(given.tables) not in (1, len(tables)):
        raise InputError(f"--config gives {len(given.tables)} tables; the run has {len(tables)}")
    wanted = replace(training, **given.training)
    if training.core and (core := CoreName.parse(training.core)).path:
        refuse_other_core(folder, core, given.training.get("core"))
        training = replace(training, core=wanted.core)  # its file may have moved
    _refuse_changes(folder, vars(training), vars(wanted))
    for table, asked in zip(tables, given.tables * len(tables), strict=False):
        _refuse_changes(folder, vars(table), vars(Options.parse(table.as_dict() | asked)))
    run = Run(folder, wanted, tables)
    run.commands, run.policy_steps = commands, policy_steps
    if run.checkpoint.exists() or run.policy.exists():
        run.met = met
    if run.policy.exists() and not run.finished and not run.checkpoint.exists():
        raise InputError(f"{run.checkpoint} is missing, so the run cannot go on from its policy")
    return run


def spelt(value: object) -> str:
    """A setting's value as one would type it after its flag."""
    if isinstance(value, tuple):
        return " ".join(map(spelt, value))
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return value if isinstance(value, str) else str(value).lower()


def _refuse_changes(folder: Path, stored: dict[str, Any], wanted: dict[str, Any]) -> None:
    conflicts = [
        f"--{name.replace('_', '-')} is {spelt(value)} there, not {spelt(wanted[name])}"
        for name, value in stored.items()
        if name not in MAY_CHANGE and wanted[name] != value
    ]
    if conflicts:
        raise InputError(
            f"cannot resume {folder}: {'; '.join(conflicts)}. "
            f"Only {', '.join(MAY_CHANGE)} may change"
        )
