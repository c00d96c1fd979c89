"""A read-only dict, for values that tables and policies share."""

from typing import Any, NoReturn


class FrozenDict(dict):
    """A read-only dict. Unlike `MappingProxyType`, it can be pickled, copied and made JSON."""

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise TypeError("this mapping cannot be changed: make a copy with dict()")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[type, tuple[dict]]:
        return FrozenDict, (dict(self),)
