"""Pages from 0.1 and 0.2 do not name the command that wrote them. These patterns tell which did."""

UNSIGNED_PAGES = {
    "ers web": r'<link rel="icon" href="data:,">\s+<title>Egyptian Rat Screw</title>',
    "ers report": r"""'unsafe-inline'">\s+<title>(Sweep .*|slap-v\S+ results)</title>""",
    "ers tournament": r"<title>Class tournament</title>\s+<style>\s+:root \{ font: max\(16px",
}
