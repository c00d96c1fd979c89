"""Ways to reach the programs: a new Python, an example, and a command's own module."""

import argparse
import runpy
import subprocess
import sys
from importlib import import_module

from tables import ROOT


def python(*words, **settings):
    """Run a new interpreter, which must succeed. `settings` are those of `subprocess.run`."""
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True, **settings)
    assert done.returncode == 0, done.stderr
    return done


def load_example(name):
    return runpy.run_path(str(ROOT / "examples" / f"{name}.py"))


def command_module(command):
    return import_module(f"ers_training.cli.{command.replace('-', '_')}")


def arguments_of(command):
    """As argparse's actions."""
    parser = argparse.ArgumentParser()
    command_module(command).add_arguments(parser)
    return parser._actions
