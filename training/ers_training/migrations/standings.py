"""What earlier releases of `ers tournament` stored."""

import re
from collections.abc import Mapping, Set
from pathlib import Path

from ers_agents.loading import digest_of

# The headers of the standings that 0.1, 0.2 and 0.3 saved, which `--out` may replace.
_FIRST = "place", "entry", "games", "win_rate", "low", "high", "failure"
_SECOND = *_FIRST, "rating", "rating_low", "rating_high"
EARLIER_STANDINGS = _FIRST, _SECOND, (*_SECOND, "name")
_HIDDEN = re.compile(r"(^|/)(\.[^/]|__pycache__)")


def unchanged_since_seed_v1(digests: Mapping[str, str], folder: Path, playing: Set[str]) -> bool:
    """Whether the entries that are `playing` are unchanged since 0.3 stored their seed."""
    return playing <= digests.keys() and all(
        _digest(folder / entry) == digest for entry, digest in digests.items()
    )


def _digest(path: Path) -> str:
    files = filter(Path.is_file, [path, *sorted(path.rglob("*"))])
    named = {file.relative_to(path).as_posix(): file for file in files}
    return digest_of("", {name: file for name, file in named.items() if not _HIDDEN.search(name)})
