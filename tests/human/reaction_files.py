"""The makings of files of reaction times."""

from tables import SAMPLES

EXPORTS = SAMPLES / "reaction_times"
TIMES = [414, 535, 412, 362, 437, 465, 382, 457, 575, 469, 441, 597, 1203, 388]
SLOWER = [ms + 200 for ms in TIMES]


def lines(pattern, times=TIMES):
    """A row for each time, from `{n}`, `{ms}`, `{s}`, `{comma}` for seconds as in Germany,
    `{onset}` and the alternating `{side}`."""

    def row(n, ms):
        comma, side = f"{ms / 1000:.3f}".replace(".", ","), ("left", "right")[n % 2]
        return pattern.format(n=n, ms=ms, s=ms / 1000, comma=comma, onset=1500 * n, side=side)

    return "".join(row(n, ms) + "\n" for n, ms in enumerate(times, 1))


NUMBERED = "trial,rt\n" + lines("{n},{ms}")
