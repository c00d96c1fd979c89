"""Optional parts of the install."""

from importlib import import_module
from importlib.util import find_spec

from ers_env.parsing import InputError

MODULES = {
    "train": ("torch", "stable_baselines3", "sb3_contrib"),
    "render": ("pygame", "PIL"),
    "ray": ("ray",),
}


class MissingExtra(InputError, ImportError):
    """Something was asked for whose extra is not installed."""


def require_extra(extra: str) -> None:
    install = f'pip install ".[{extra}]"'
    if missing := [module for module in MODULES[extra] if find_spec(module) is None]:
        raise MissingExtra(
            f"this needs the {extra!r} extra ({missing[0]} is not installed). "
            f"In a clone of ers-env, run: {install}"
        )
    if extra == "render" and not getattr(import_module("pygame"), "IS_CE", False):
        raise MissingExtra(
            "this needs pygame-ce, but plain pygame is installed in its place. In a clone of "
            f"ers-env, run: pip uninstall -y pygame pygame-ce, and then: {install}"
        )
