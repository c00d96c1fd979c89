"""What a tournament keeps on disk, so that running it again changes no place."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ers_agents.loading import digest_of
from ers_env import InputError, __version__
from ers_env.files import write_whole
from ers_env.parsing import parse_seed
from ers_env.seeds import fresh_seed
from ers_env.stored import blaming, read_stamped, stamp
from ers_training.migrations.standings import unchanged_since_seed_v1
from ers_training.output.terminal import optional_file
from ers_training.tournament.confinement import library_folders
from ers_training.tournament.games import Terms
from ers_training.tournament.hand_ins import Export, HandIn

VERSION = 2  # of the kept seed


class Records:
    """The secret seed and the finished results of the tournament on `source`."""

    def __init__(self, source: Path, export: Export) -> None:
        beside = source.parent / f".{source.name}.tournament"
        self.folder = source / ".tournament" if source.is_dir() else beside
        self._export = export
        sound = [each for each in export.hand_ins if not each.failure]
        self._own = {each.name: digest_of(each.policy, each.own) for each in sound}
        self._shared = digest_of("", next((each.shared for each in sound if each.shared), {}))
        installed = [path for each in library_folders() for path in Path(each).glob("*.*-info")]
        self._libraries = digest_of(repr(sorted(path.name for path in installed)))

    def secret_seed(self) -> int:
        """Return the kept seed. Draw a new one if an entry has changed, as it may know the old."""
        path, seed = self.folder / "seed.json", fresh_seed()
        try:
            if path.exists():
                kept = read_stamped(path, "tournament", VERSION)
                with blaming(path):
                    seed = parse_seed(kept["seed"]) if self._is_unchanged(kept) else seed
        except InputError as error:
            raise InputError(f"{error}. To start afresh, delete {self.folder}") from None
        self._write(path, stamp("tournament", VERSION) | {"seed": seed, "entries": self._own})
        return seed

    def recall(self, kind: str, group: Sequence[HandIn], terms: Terms) -> Any:
        """Return the result that was kept for these entries' files and these terms, or None."""
        try:
            result, libraries = json.loads(self._path(kind, group, terms).read_bytes())
        except (OSError, ValueError, TypeError):  # it is missing or damaged, and is played again
            return None
        return result if libraries in (None, self._libraries) else None

    def keep(
        self, kind: str, group: Sequence[HandIn], terms: Terms, result: Any, failed: bool
    ) -> None:
        """Keep a result. One with a failure lasts only until a package is installed or removed."""
        self._write(self._path(kind, group, terms), [result, self._libraries if failed else None])

    def _is_unchanged(self, kept: dict[str, Any]) -> bool:
        if kept["version"] == VERSION:
            return kept["entries"] == self._own
        playing = {each.entry for each in self._export.hand_ins if not each.failure}
        return unchanged_since_seed_v1(kept["entries"], self._export.folder, playing)

    def _path(self, kind: str, group: Sequence[HandIn], terms: Terms) -> Path:
        files = [(e.name, self._own[e.name], self._shared if e.shared else "") for e in group]
        return self.folder / f"{kind}-{digest_of(repr((__version__, terms, files)))}.json"

    def _write(self, path: Path, content: object) -> None:
        with optional_file(self.folder):
            write_whole(path, json.dumps(content))
