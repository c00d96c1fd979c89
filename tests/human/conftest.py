import json

import pytest


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file, and give its path."""

    def write(content, name="times.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def fit(ers):
    """What `ers fit-latency --json` prints."""

    def run(*words):
        status, out, err = ers("fit-latency", *words, "--json")
        assert status == 0, err
        return json.loads(out)

    return run
