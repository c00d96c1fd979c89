"""What a student is told: a pass, a hint, or how far a long cell has come."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from ers_env.layout import Seen

Item = TypeVar("Item")
Answer = ParamSpec("Answer")
BAR_WIDTH = 25
NO_RETURN = "it returns nothing. End it with `return`."


class NotYet(AssertionError):
    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of a traceback through the check's own code."""
        return str(self).splitlines()


def check(passed: object, claim: str, hint: str) -> None:
    """Say that `claim` holds, or stop the notebook with a hint."""
    if not passed:
        raise NotYet(f"Not yet: {claim}.\nHint: {hint}")
    print(f"Passed: {claim}.")


def exercise(claim: str) -> Callable[[Callable[Answer, Iterable[str]]], Callable[Answer, None]]:
    """Make a check from a function that yields a hint for each fault. It stops at the first."""

    def decorate(faults: Callable[Answer, Iterable[str]]) -> Callable[Answer, None]:
        @wraps(faults)
        def run(*args: Answer.args, **kwargs: Answer.kwargs) -> None:
            try:
                hint = next(iter(faults(*args, **kwargs)), "")
            except NotImplementedError:
                hint = "write your code in place of `raise NotImplementedError`, and run that cell."
            check(not hint, claim, hint)

        return run

    return decorate


def answer_of(rule: Callable[[Seen], Any], seen: Seen) -> Generator[str, None, Any]:
    """What a student's function returns, or a hint if it joins conditions in the wrong way."""
    try:
        answer = rule(seen)
    except (ValueError, TypeError) as error:
        if "truth value" in str(error):
            yield "`if`, `and`, `or` and `not` take one value, not an array. Use &, | and ~."
        if "bitwise" in str(error) or "invert" in str(error):
            yield "&, | and ~ bind more tightly than > and ==. Put brackets round each comparison."
        raise
    if answer is None:
        yield NO_RETURN
    return answer


def show_progress(label: str, done: int, total: int) -> None:
    """A bar in plain text, which any notebook can show."""
    share = min(done / total, 1)
    bar = ("█" * int(BAR_WIDTH * share)).ljust(BAR_WIDTH, "░")
    print(f"\r{bar} {share:4.0%} {label}", end="\n" if share == 1 else "", flush=True)


def progress(items: Sequence[Item], label: str) -> Iterator[Item]:
    """The items, with a bar that shows how many are done."""
    stride = max(1, len(items) // 100)
    for done, item in enumerate(items):
        if done % stride == 0:
            show_progress(label, done, len(items))
        yield item
    show_progress(label, 1, 1)
