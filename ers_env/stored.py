"""What the stored formats share: JSON with a name and a version, and messages about damage."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ers_env.files import read_bytes, write_whole
from ers_env.parsing import InputError, shown


def write_json(path: Path, content: object) -> None:
    write_whole(path, json.dumps(content, indent=2) + "\n")


@contextmanager
def blaming(path: Path, unless: tuple[type[Exception], ...] = ()) -> Iterator[None]:
    """Report an error in the block, such as a missing key, as damage to the file at `path`."""
    try:
        yield
    except unless:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is damaged: {cause}") from None


def stamp(kind: str, version: int) -> dict[str, Any]:
    """Return the keys that name a stored format and its version."""
    return {"format": f"ers-{kind}", "version": version}


def read_stamped(path: Path, kind: str, newest: int) -> dict[str, Any]:
    return parse_stamped(read_bytes(path, f"{kind} file"), path, kind, newest)


def parse_stamped(text: str | bytes, path: Path, kind: str, newest: int) -> dict[str, Any]:
    """Parse a stored format's JSON. Refuse it if it is cut short, of another kind or too new."""
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        if isinstance(error, json.JSONDecodeError) and error.doc.lstrip().startswith("{"):
            raise InputError(f"{path} is cut short or damaged: it is not whole JSON") from None
        content = None
    if not isinstance(content, Mapping) or content.get("format") != f"ers-{kind}":
        raise InputError(f"{path} is not an ers {kind} file")
    version = content.get("version")
    if type(version) is not int or version < 1:
        raise InputError(f"{path} is damaged: its format version is {shown(version)}")
    if version > newest:
        raise InputError(
            f"{path} is from a newer version of ers-env ({kind} format {version}; this one reads "
            f"up to {newest}): upgrade ers-env"
        )
    return dict(content)
