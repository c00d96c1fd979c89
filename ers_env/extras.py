"""Optional parts of the install."""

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
    missing = [module for module in MODULES[extra] if find_spec(module) is None]
    if missing:
        raise MissingExtra(
            f"this needs the {extra!r} extra ({missing[0]} is not installed). "
            f'In a clone of ers-env, run: pip install ".[{extra}]"'
        )
