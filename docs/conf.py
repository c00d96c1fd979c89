"""Sphinx's settings, and what makes tables and the reference of commands from the code."""

from dataclasses import fields

from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from ers_env import __version__, layout
from ers_training.cli import COMMANDS, main
from ers_training.cli.flags import describe_default
from ers_training.settings import Training
from ers_training.settings.defaults import CHANGED, SAME

project, release, copyright = "ers-env", __version__, "2026, the ers-env developers"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinxarg.ext"]
exclude_patterns = ["_*"]
html_theme, html_static_path, html_css_files = "furo", ["_static"], ["phone.css"]
myst_heading_anchors = 3
smartquotes = False  # it would turn the dashes of a flag into one
default_role = "code"  # docstrings mark code as Markdown does
autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_inherit_docstrings = False
autodoc_typehints = "none"  # aliases such as `PolicyLike` would unfold into several lines
add_module_names, toc_object_entries_show_parents = False, "hide"

COMMAND = """
ers {name}
{line}

{about}.

.. argparse::
   :module: ers_training.cli.{module}
   :func: add_arguments
   :prog: ers {name}
   :passparser:
   :nodefault:
"""


def field_rows(listed: tuple[layout.Field, ...]) -> list[str]:
    rows = ["field | what it holds", "-|-"]  # two columns fit a phone
    whole = layout.STATE if listed is layout.HIDDEN else layout.LEVELS["known"]
    for name, shape, unit, about in listed:
        where, size = whole.slices[name], "×".join(map(str, shape))
        facts = [f"columns {where.start}:{where.stop}", size and f"shape {size}", unit.name]
        rows.append(f"`{name}` | {about}<br><small>{', '.join(filter(None, facts))}</small>")
    return rows


def training_rows() -> list[str]:
    rows = ["name | what it sets", "-|-"]
    for field in (each for each in fields(Training) if each.metadata["help"]):
        default = describe_default(field) or ("false" if field.default is False else "none")
        about = f"{field.metadata['help']}<br><small>default: {default}</small>"
        rows.append(f"`{field.name}` | {about}")
    return rows


def kind_rows() -> list[str]:
    rows, words = (
        ["name | a task | recurrent | ticks", "-|-|-|-"],
        {SAME: "", None: "as `ent_coef`"},
    )
    for name, row in CHANGED.items():
        rows.append(" | ".join([f"`{name}`", *(words.get(v, str(v).lower()) for v in row)]))
    return rows


class FromCode(SphinxDirective):
    required_arguments = 1

    def run(self) -> list:
        name = self.arguments[0]
        settings = {"training": training_rows, "kinds": kind_rows}.get(name)
        rows = settings() if settings else field_rows(getattr(layout, name.upper()))
        return self.parse_text_to_nodes("\n".join(f"| {row} |" for row in rows))


def write_game(app: Sphinx, error: Exception | None) -> None:
    """The page of `ers web`, to which browser.md links."""
    is_site = error is None and app.builder.format == "html"
    if is_site and main(["web", "--out", str(app.outdir / "play.html")]):
        raise RuntimeError("ers web failed")


def add_commands(app: Sphinx, page: str, source: list[str]) -> None:
    for name, about in COMMANDS.items() if page == "commands" else ():
        module, about = name.replace("-", "_"), about[0].upper() + about[1:]
        source[0] += COMMAND.format(name=name, line="-" * 40, about=about, module=module)


def skip_tuple_fields(app: Sphinx, kind: str, name: str, member: object, *_: object) -> bool | None:
    """Python documents each field of a named tuple as "Alias for field number N"."""
    return (member.__doc__ or "").startswith("Alias for field") or None


def setup(app: Sphinx) -> None:
    app.add_directive("from-code", FromCode)
    app.connect("build-finished", write_game)
    app.connect("source-read", add_commands)
    app.connect("autodoc-skip-member", skip_tuple_fields)
