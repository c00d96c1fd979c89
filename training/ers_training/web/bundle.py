"""JavaScript modules joined into one script, so that writing a page needs no Node.

It knows the two forms that our modules use: `import { a, b } from "./x.js";`, and `export` before a
function, a class or one constant.
"""

import re
from pathlib import Path

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async function|function|class|const) (\w+))", re.MULTILINE)


def bundle(main: Path) -> str:
    """Join `main` and all that it imports. Each module keeps its own scope."""
    joined: dict[str, str] = {}

    def add(path: Path) -> str:
        name = path.resolve().relative_to(main.resolve().parent).as_posix()
        if name not in joined:
            code = path.read_text(encoding="utf-8")
            code = _IMPORT.sub(lambda m: f"const {m[1]} = {add(path.parent / m[2])};", code)
            exports = ", ".join(_EXPORT.findall(code))
            joined[name] = f"(() => {{\n{_EXPORT.sub('', code)}\nreturn {{ {exports} }};\n}})()"
        return f'modules["{name}"]'

    add(main)
    return "const modules = {};\n" + "".join(f'modules["{n}"] = {c};\n' for n, c in joined.items())
