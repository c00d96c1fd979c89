"""The echoes that `Tables` keeps for seats that see late. `kernel.sight` plays them."""

import numpy as np

from ers_env.engine.game_setup import Setup
from ers_env.kernel.sight import Late
from ers_env.kernel.state import TABLE
from ers_env.layout import LONGEST_MS, MS
from ers_env.options import Options
from ers_env.parsing import InputError

MAX_BYTES = 4 * 2**30


def delays(options: Options) -> list[int]:
    """Return how many ticks each echo is behind. Seats with the same sight share an echo."""
    return sorted(set(options.sight_ticks) - {0})


def make_room(num_tables: int, options: Options) -> Late:
    if not (behind := delays(options)):
        return None
    ring = (behind[-1] + 1, 2, options.num_players)
    table_bytes = len(behind) * TABLE.itemsize + 8 * int(np.prod(ring))
    if num_tables * table_bytes > MAX_BYTES:
        raise InputError(
            f"sight_ms on {num_tables:,} tables needs more than the limit of {MAX_BYTES >> 30} GiB "
            f"of memory: use at most {MAX_BYTES // table_bytes:,} tables, or a shorter sight_ms"
        )
    return np.zeros((num_tables, len(behind)), TABLE), np.zeros((num_tables, *ring), np.int64)


def deal_echoes(
    late: tuple[np.ndarray, np.ndarray],
    records: np.ndarray,
    which: np.ndarray,
    options: Options,
    setup: Setup,
) -> None:
    """Copy the tables that have just been dealt, and tell each seat which copy it sees."""
    echoes, behind = late[0], delays(options)
    sights = options.sight_ticks if setup.sight_ticks is None else setup.sight_ticks
    records["seats"]["echo"][which, : options.num_players] = np.searchsorted([0, *behind], sights)
    echoes[which] = records[which, None]
    mu, _, tau, _ = np.moveaxis(echoes["seats"]["latency"][which], -1, 0)
    means_ms = mu + tau + np.array(behind)[:, None] * options.tick_ms
    echoes["seats"]["mean_seconds"][which] = np.minimum(means_ms, LONGEST_MS) * MS.scale
