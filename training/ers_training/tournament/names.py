"""Students' names, from the names that course sites give their hand-ins."""

import re
from collections import Counter
from collections.abc import Mapping

from ers_env.render.captions import printable

# The site's number for a student, or a date such as 2026-12-01 or Dec 1, 2026 915 PM.
_STAMP = r"\d[\d-]{3,}\d(?![^\s_-])|[A-Z][a-z]+ \d\d?, \d{4}(?: \d+ [AP]M)?"
_WORD = re.compile(rf"({_STAMP}|[^\s_-]+)([\s_-]*)")


def short_names(stems: Mapping[str, str]) -> dict[str, str]:
    """A different name for each hand-in, from its own name less the ending.

    What nearly all share is dropped, and the rest is cut before a stamp. Namesakes keep more.
    """
    words = {entry: _WORD.findall(printable(stem)) for entry, stem in stems.items()}
    holders = Counter(word for each in words.values() for word in {word for word, _ in each})
    most = max(2, len(stems) - len(stems) // 5)  # a teacher's own entry may share nothing
    choices = {}
    for entry, each in words.items():
        places = [n for n, (word, _) in enumerate(each) if holders[word] < most]
        if places and places[0] and re.fullmatch(r"[a-zA-Z]|\d{1,3}", each[places[0]][0]):
            places.insert(0, places[0] - 1)  # "Team 3" says more than "3"
        own = [each[n] for n in places] or each
        stamps = [n for n, (word, _) in enumerate(own) if n and re.fullmatch(_STAMP, word)]
        ends = range(min([*stamps, len(own)]), len(own) + 1)
        cuts = ["".join(word + gap for word, gap in own[:end]).strip(" _-") for end in ends]
        spaced = [cut.replace("_", " ") if " " in cut else cut for cut in cuts if cut]
        choices[entry] = [*spaced, printable(entry)]
    while True:
        uses = Counter(names[0].casefold() for names in choices.values())
        alike = [names for names in choices.values() if uses[names[0].casefold()] > 1 and names[1:]]
        if not alike:
            return {entry: names[0] for entry, names in choices.items()}
        for names in alike:
            del names[0]
