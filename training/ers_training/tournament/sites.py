"""How course sites name the files in an export, and so whose each file is."""

import re
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import dateutil.parser
import yaml

from ers_env.files import read_bytes
from ers_env.stored import blaming

GRADESCOPE_NAMES = "submission_metadata.yml"
SITES_OWN_FILES = "index.html", GRADESCOPE_NAMES  # the first is Brightspace's
BROWSER_COPY = r"(?: ?\((\d+)\))?"  # a browser calls a second download "policy (1).py"


def _brightspace_time(date: str) -> str:
    """Turn a date such as "Sep 24, 2026 926 PM" into text that sorts by time."""
    with_colon = re.sub(r"(?<= )(\d\d?)(\d\d)(?=\s*[AP]M$|$)", r"\1:\2", date)
    try:
        return dateutil.parser.parse(with_colon).isoformat()
    except (ValueError, OverflowError):  # it is not in English, so these attempts tie
        return ""


class Site(NamedTuple):
    """The form of a site's paths. Its groups are the student's `name` and `id`, the `attempt`, the
    number of the `upload`, and the `file`'s own name. A path with no `file` is the site's own."""

    form: str
    copy_mark: str = BROWSER_COPY  # what is added to the name of a file that is handed in again
    time_of: Callable[[str], str] = str  # turns an attempt into text that sorts by time


SITES = {
    "Moodle": Site(
        r"(?P<name>[^/]*?)(?:_(?P<id>\d+))?_assignsubmission_(?:file(?:_?/|_)(?P<file>.*)|.*)"
    ),
    "Blackboard": Site(
        r"(?P<id>[^/]*_(?P<name>[^/_]+))_attempt_(?P<attempt>\d{4}(?:-\d\d){5})"
        r"(?:_(?P<file>.*)|\.txt)"
    ),
    "Brightspace": Site(
        r"(?P<id>\d+)-\d+ - (?P<name>[^/]*?) - (?P<attempt>[^/-]*?\d{4}[^/]*?)"
        r"(?:/| - )(?P<file>.*)",
        time_of=_brightspace_time,
    ),
    "Gradescope": Site(r"(?P<id>submission_\d+)/(?P<file>.*)"),
    "Canvas": Site(
        r"(?:(?P<name>[^/\s_][^/\s]*?)?_)??(?:LATE_)?(?P<id>\d{2,}|anon_[^\W_]{5})_"
        r"(?:(?P<upload>\d{3,})_(?P<file>.*)|(?:text|link)\.html)",
        copy_mark=BROWSER_COPY + r"(?:-(\d+))?",
    ),
}


class Origin(NamedTuple):
    """What a path in an export says about its file."""

    name: str
    id: str  # tells namesakes apart
    attempt: str  # a later attempt sorts later
    version: tuple[int, ...]  # within an attempt, a later copy of a file sorts later
    file: str  # the name that the student gave it, or "" if it is no file of the student's
    bare_file: str  # that name without the mark of a copy


def site_origin(path: str) -> Origin | None:
    """Read a path by the first site whose form it has, if there is one."""
    for site in SITES.values():
        if match := re.fullmatch(site.form, path, re.DOTALL):
            return _origin(site, **match.groupdict(""))
    return None


def plain_origin(path: str) -> Origin:
    """Read a path that no site made: its first part, less any ending, is the student's name."""
    top, in_folder, _ = path.partition("/")
    name = top if in_folder else PurePosixPath(top).stem.removesuffix(".py")
    return _origin(Site(""), name=name, file=path)


def gradescope_names(path: Path) -> dict[str, str]:
    """Read who handed in each submission, from the file that Gradescope adds to its export."""
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # both build only text, lists and dicts
    with blaming(path.relative_to(path.parent)):
        try:
            submissions = yaml.load(read_bytes(path, "list of names"), loader)
        except yaml.YAMLError:
            raise ValueError("it is not whole YAML") from None
        return {
            key: " & ".join(person[":name"] for person in submission[":submitters"])
            for key, submission in submissions.items()
        }


def _origin(
    site: Site, file: str, name: str = "", id: str = "", attempt: str = "", upload: str = ""
) -> Origin:
    marked = re.fullmatch(rf"(.+?){site.copy_mark}(\.\w+)", file)
    stem, *copies, suffix = marked.groups("0") if marked else (file, "")
    version = tuple(map(int, [upload or 0, *copies]))
    return Origin(name, id, attempt and site.time_of(attempt), version, file, stem + suffix)
