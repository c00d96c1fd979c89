"""The look of the reports' figures, and their SVG for a page."""

import io
import re
import warnings

from matplotlib.figure import Figure

INK = "#4a5159"
STYLE = {
    "figure.figsize": (4.2, 2.6),
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": INK,
    "axes.labelcolor": INK,
    "text.color": INK,
    "xtick.color": INK,
    "ytick.color": INK,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "ers",  # the same rows give the same page
}


def inline_svg(figure: Figure, key: str) -> str:
    """Return a figure as SVG. Its ids begin with `key`, so that they are unique in a page."""
    file = io.StringIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts draw the text
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(file, format="svg", metadata=no_metadata)
    svg = file.getvalue()[file.getvalue().index("<svg") :]
    return re.sub(
        "<[^>]*>", lambda tag: re.sub(r'( id="|href="#|url\(#)', rf"\1{key}-", tag[0]), svg
    )
