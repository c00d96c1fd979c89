"""Calls a core, checks what it returns, and reports its errors by name and line."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ers_agents.loading import cause_and_line
from ers_agents.recall import CoreError

State = tuple[Tensor, ...]  # each part has a row for each seat


class Core:
    """Wraps the `module` that `make` returns, and passes its state as a tuple. The module is
    always called inside the context `within`."""

    def __init__(
        self,
        name: str,
        make: Callable[[], Any],
        inputs: int,
        within: Callable[[], AbstractContextManager] = nullcontext,
    ) -> None:
        self.name, self.inputs, self._within = name, inputs, within
        with self.blamed():
            self.module = make()
        methods = [getattr(type(self.module), each, None) for each in ("initial_state", "forward")]
        if not isinstance(self.module, nn.Module) or {None, nn.Module.forward} & set(methods):
            raise CoreError(
                f"core {name} must be a torch.nn.Module with the methods initial_state(rows) and "
                "forward(x, starts, state)"
            )
        with torch.no_grad():
            first_steps = torch.zeros(2, 3, inputs), torch.ones(2, 3, dtype=torch.bool)
            self.width = self(*first_steps, self.blank(3))[0].shape[2]

    def blank(self, rows: int) -> State:
        with self.blamed():
            state = self.module.initial_state(rows)
        parts, self._form = _parts(state), type(state)
        if not all(isinstance(part, Tensor) and part.shape[:1] == (rows,) for part in parts):
            allowed = f"a tensor, or a tuple of them, each with {rows} rows"
            raise self.fault(f"initial_state({rows}) must return {allowed}, not {_shown(state)}")
        return tuple(part.detach().clone() for part in parts)

    def __call__(self, x: Tensor, starts: Tensor, state: State) -> tuple[Tensor, State]:
        if issubclass(self._form, Tensor):
            given: Any = state[0]
        else:
            given = getattr(self._form, "_make", self._form)(state)  # a NamedTuple keeps its names
        with self.blamed():
            returned = self.module(x, starts, given)
        if not isinstance(returned, tuple | list) or len(returned) != 2:
            raise self.fault(f"forward must return (outputs, state), not {_shown(returned)}")
        outputs, following = returned
        fits = isinstance(outputs, Tensor) and outputs.dtype == x.dtype
        if not fits or outputs.shape[:-1] != x.shape[:2]:
            allowed = f"float32 of shape ({len(x)} steps, {x.shape[1]} rows, any width)"
            raise self.fault(f"forward must return outputs in {allowed}, not {_shown(outputs)}")
        if list(map(_form, _parts(following))) != list(map(_form, state)):
            allowed = f"like the one that it took, {_shown(given)}"
            raise self.fault(f"forward must return a state {allowed}, not {_shown(following)}")
        return outputs, _parts(following)

    def weights(self) -> dict[str, np.ndarray]:
        """Return the weights under the names that policy files use."""
        named = self.module.state_dict().items()
        return {f"core.{name}": tensor.cpu().numpy().copy() for name, tensor in named}

    def take_weights(self, tensors: Mapping[str, np.ndarray]) -> None:
        own = [name for name in tensors if name.startswith("core.")]
        try:
            self.module.load_state_dict({n[len("core.") :]: torch.tensor(tensors[n]) for n in own})
        except RuntimeError as error:
            cause = str(error).splitlines()[1].strip()
            raise CoreError(f"core {self.name} does not fit the weights: {cause}") from None

    def fault(self, cause: str) -> CoreError:
        """Make an error that points to the method that `cause` begins with, or to `forward`."""
        method = "initial_state" if cause.startswith("initial_state") else "forward"
        code = getattr(getattr(self.module, method), "__code__", None)
        where = f" ({Path(code.co_filename).name}, line {code.co_firstlineno})" if code else ""
        return CoreError(f"core {self.name} failed: {cause}{where}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            with self._within():
                yield
        except (Exception, SystemExit) as error:
            libraries = Path(torch.__file__).parent, Path(np.__file__).parent, Path(__file__).parent
            cause = cause_and_line(error, lambda file: not any(map(file.is_relative_to, libraries)))
            raise CoreError(f"core {self.name} failed: {cause}") from error


def _parts(state: Any) -> State:
    return tuple(state) if isinstance(state, tuple | list) else (state,)


def _form(part: object) -> object:
    return (part.shape, part.dtype) if isinstance(part, Tensor) else None


def _shown(value: object) -> str:
    if isinstance(value, Tensor):
        return f"{str(value.dtype).removeprefix('torch.')} of shape {tuple(value.shape)}"
    if isinstance(value, tuple | list):
        return f"({', '.join(map(_shown, value))})"
    return "None" if value is None else f"a {type(value).__name__}"
