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
        """A notebook shows these lines in place of a traceback through the check's own code."""
        return str(self).splitlines()


class NotWritten(BaseException):
    """Raised by an exercise that is still blank. It is no `Exception`, so that `evaluate` and the
    environments pass it on as it is."""

    def _render_traceback_(self) -> list[str]:
        return ["Not yet: write your code in place of `raise NotWritten`, and run that cell."]


def stop_unless(passed: object, claim: str, hint: str) -> None:
    if not passed:
        raise NotYet(f"Not yet: {claim}.\nHint: {hint}")


def check(passed: object, claim: str, hint: str) -> None:
    """Say that `claim` holds, or stop the notebook with a hint."""
    stop_unless(passed, claim, hint)
    print(f"Passed: {claim}.")


def exercise(claim: str) -> Callable[[Callable[Answer, Iterable[str]]], Callable[Answer, None]]:
    """Make a check from a function that yields a hint for each fault. It stops at the first."""

    def decorate(faults: Callable[Answer, Iterable[str]]) -> Callable[Answer, None]:
        @wraps(faults)
        def run(*args: Answer.args, **kwargs: Answer.kwargs) -> None:
            hint = next(iter(faults(*args, **kwargs)), "")
            check(not hint, claim, hint)

        return run

    return decorate


def answer_of(rule: Callable[[Seen], Any], seen: Seen) -> Generator[str, None, Any]:
    """Call a student's function and return its answer. Yield a hint if it misuses an array."""
    try:
        answer = rule(seen)
    except (ValueError, TypeError) as error:
        if "truth value" in str(error):
            yield (
                "an array is used as one truth value, as by `if`, `and`, `or`, `not` or a chain of "
                "comparisons. Use &, | and ~, with each comparison in brackets."
            )
        if "bitwise" in str(error) or "invert" in str(error):
            yield (
                "&, | or ~ has met a number, where it needs true or false. Compare the number with "
                "something first, and keep that comparison in brackets: `(seen['age'] > 200)`."
            )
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
