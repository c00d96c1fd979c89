"""Optional parts of the install."""

from importlib.util import find_spec
from pathlib import Path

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
    install = f'pip install ".[{extra}]"'
    if extra == "render" and "pygame" not in missing and not _is_pygame_ce():
        raise MissingExtra(
            "this needs pygame-ce 2.5.2 or later, but another pygame is installed in its place. "
            "In a clone of ers-env, run: "
            f"pip uninstall -y pygame pygame-ce, and then: {install}"
        )
    if missing:
        raise MissingExtra(
            f"this needs the {extra!r} extra ({missing[0]} is not installed). "
            f"In a clone of ers-env, run: {install}"
        )


def _is_pygame_ce() -> bool:
    """pygame and pygame-ce overwrite each other, so their files tell which is there, and pip's
    records do not. An import would tell too, but is left to the first picture."""
    spec = find_spec("pygame")
    if spec is None or spec.origin is None:
        return False
    source = Path(spec.origin)
    is_recent = source.with_name("typing.py").exists()  # new in 2.5.2
    return is_recent and b"pygame-ce" in source.read_bytes()
