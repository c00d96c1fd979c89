"""Keeps an entry's process away from the teacher's files, the network and other processes.

Landlock is a feature of Linux by which a process gives up rights for good.
"""

import os
import site
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

import landlockpy
from landlockpy import AccessFS, Scope

import ers_agents
import ers_env
import ers_training
from ers_env.kernel.entry import branch_seeds

MAX_BYTES = 4 * 2**30  # of an entry's memory, and of each file that it writes
SAFE_VERSION = 3  # of Landlock: before this one, which came with Linux 6.2, any file can be emptied
KEPT_VARIABLES = "LANG", "LC_", "LD_", "MKL_", "NUMBA_", "OMP_", "OPENBLAS_", "PATH"
SYSTEM_FILES = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/dev/urandom", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"),
    *(f"/proc/self/{name}" for name in ("maps", "schedstat", "stat", "statm", "status")),
)
_READ = AccessFS.READ_FILE | AccessFS.READ_DIR
_SCRATCH = (
    _READ
    | (AccessFS.WRITE_FILE | AccessFS.TRUNCATE | AccessFS.REFER)
    | (AccessFS.MAKE_REG | AccessFS.MAKE_DIR | AccessFS.REMOVE_FILE | AccessFS.REMOVE_DIR)
)

LANDLOCK_VERSION = 0
with suppress(OSError):  # a container may forbid even the question
    LANDLOCK_VERSION = landlockpy.abi_version()


def can_confine() -> bool:
    return LANDLOCK_VERSION >= SAFE_VERSION


def library_folders() -> list[str]:
    """The folders that hold installed packages. All of `sys.path` could include the teacher's."""
    named = [each for each in sys.path if each.endswith(("site-packages", "dist-packages"))]
    return sorted(filter(os.path.isdir, {*named, site.getusersitepackages()}))


def confine(scratch: Path, open_files: set[int]) -> None:
    """Confine this process as far as the system allows, and keep only `open_files` open.

    Call it before any thread starts, as it binds only the calling thread and later ones.
    """
    if sys.platform != "linux":
        return
    import resource

    for limit in resource.RLIMIT_DATA, resource.RLIMIT_FSIZE:
        if resource.getrlimit(limit)[1] == resource.RLIM_INFINITY:
            resource.setrlimit(limit, (MAX_BYTES, MAX_BYTES))
    if not LANDLOCK_VERSION:
        return
    nothing = os.open(os.devnull, os.O_RDWR)
    for number in {int(each.name) for each in Path("/proc/self/fd").iterdir()} - open_files:
        os.dup2(nothing, number)  # Landlock does not cover what is open already
    for name in [each for each in os.environ if not each.startswith(KEPT_VARIABLES)]:
        del os.environ[name]
    os.environ.update(HOME=str(scratch), TMPDIR=str(scratch), USER="student")
    with landlockpy.Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as rules:
        for path in filter(Path.exists, _readable()):
            rules.allow_path(path, _READ if path.is_dir() else AccessFS.READ_FILE)
        rules.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE)
        rules.allow_path(scratch, _SCRATCH)
        rules.restrict()


def _readable() -> list[Path]:
    """Python, its libraries, and the cache of the compiled game, wherever Numba keeps that."""
    python = [sysconfig.get_path("stdlib"), f"{sys.prefix}/lib", f"{sys.base_prefix}/lib"]
    ours = [*ers_env.__path__, *ers_agents.__path__, *ers_training.__path__]
    cache = getattr(getattr(branch_seeds, "stats", None), "cache_path", None)
    return [
        Path(each) for each in [*SYSTEM_FILES, *python, *library_folders(), *ours, cache] if each
    ]
