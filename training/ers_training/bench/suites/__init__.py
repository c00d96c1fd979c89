"""The suites. Each module here defines one, as `SUITE`, and is found by being here."""

import pkgutil
from importlib import import_module

from ers_training.bench.suite import Suite

DEFAULT = "slap-v1"


def discover() -> dict[str, Suite]:
    modules = [import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)]
    return {module.SUITE.name: module.SUITE for module in modules}


FULL = discover()
SUITES = {suite.name: suite for full in FULL.values() for suite in (full, full.quick())}
