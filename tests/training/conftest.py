import pytest

from ers_training.runs import curves


@pytest.fixture
def pictures():
    """Runs draw their `curves.png` only in the tests that ask for this."""


@pytest.fixture(autouse=True)
def no_pictures(request, monkeypatch):
    """Drawing takes several times as long as a tiny run."""
    if "pictures" not in request.fixturenames:
        monkeypatch.setattr(curves, "write_picture", lambda *_: None)


@pytest.fixture
def no_baselines(monkeypatch):
    """A run's closing evaluation is against its own opponents alone."""
    monkeypatch.setattr("ers_training.training.BASELINES", ())


@pytest.fixture
def no_figures(monkeypatch):
    """A report has its tables and CSVs, and its figures are left undrawn."""
    monkeypatch.setattr("ers_training.sweep.report.draw", lambda *_: "")
