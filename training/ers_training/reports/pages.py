"""HTML pages from the templates of a package."""

import jinja2


def templates(package: str) -> jinja2.Environment:
    """Load a package's templates. They escape all values, so users' text stays text."""
    return jinja2.Environment(
        loader=jinja2.PackageLoader(package, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
