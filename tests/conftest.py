import os

import hypothesis
import pytest

from ers_training.cli import main

pytest.register_assert_rewrite("chromium", "node")  # so that their failures show the values
os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture
def ers(capsys):
    """Run the command in this process: its exit status, standard output and standard error."""

    def run(*words):
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return run
