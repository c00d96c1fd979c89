"""Checks that a core gives PPO the same outputs in learning as it gave in play."""

from collections.abc import Callable

import torch
from torch import Tensor

from ers_training.cores.core import Core

STEPS, ROWS = 21, 5
NEW_GAME = 8  # the step at which every other row starts a new game
TOLERANCE = 1e-3  # as a share of the largest output
STEPWISE = "one step at a time equals a whole sequence"


def check_core(make: Callable[[], Core]) -> None:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        core, twin = make(), make()
        for weights in core.module.parameters():
            if not weights.any():  # a layer that starts at zero would hide a fault behind it
                weights.data.normal_(0, 0.1)
        twin.take_weights(core.weights())
        twin.module.eval()
        x, other = torch.randn(2, STEPS, ROWS, core.inputs).relu()
        starts = torch.zeros(STEPS, ROWS, dtype=torch.bool)
        starts[0] = starts[NEW_GAME, ::2] = True
        _check_numbers(core, x, starts)
        with torch.no_grad():
            if broken := _broken_rules(core, twin, x, other, starts):
                raise core.fault(f"it breaks the rule that {'; and that '.join(broken)}")


def _check_numbers(core: Core, x: Tensor, starts: Tensor) -> None:
    for name, tensor in core.module.state_dict().items():
        if not tensor.isfinite().all():  # a checkpoint would take it for a run that has diverged
            raise core.fault(f"its {name} is not finite: register a mask with persistent=False")
    x = x.clone().requires_grad_()
    outputs = core(x.relu(), starts, core.blank(ROWS))[0]
    try:
        (outputs.sum() + x.sum()).backward()
    except RuntimeError as error:
        raise core.fault(f"its gradient cannot be taken: {error}") from None
    gradients = [each.grad for each in (x, *core.module.parameters()) if each.grad is not None]
    if not all(each.isfinite().all() for each in (outputs, *gradients)):
        raise core.fault("its outputs or their gradients are not finite")


def _broken_rules(core: Core, twin: Core, x: Tensor, other: Tensor, starts: Tensor) -> list[str]:
    def outputs(x: Tensor, starts: Tensor = starts, core: Core = core) -> Tensor:
        return core(x, starts, core.blank(ROWS))[0]

    def differ(these: Tensor, those: Tensor) -> bool:
        limit = TOLERANCE * float(whole.abs().max()) if whole.numel() else 0
        return these.shape != those.shape or not torch.allclose(these, those, 0, limit)

    whole, state, steps = outputs(x), core.blank(ROWS), []
    if differ(whole, outputs(x)):  # then every comparison would fail
        return [f"{STEPWISE}: the same inputs gave other outputs, as they do with dropout"]
    for step in range(STEPS):
        output, state = core(x[[step]], starts[[step]], state)
        steps.append(output)
    other_past = outputs(torch.cat([other[:NEW_GAME], x[NEW_GAME:]]))
    other[:, 1] = x[:, 1]  # keep the inputs of row 1, and change all other rows
    other_rows = outputs(other, starts[:, [1] * ROWS])
    rules = {
        STEPWISE: differ(whole, torch.cat(steps)),
        "`starts` forgets": differ(whole[NEW_GAME:, ::2], other_past[NEW_GAME:, ::2]),
        "rows do not mix": differ(whole[:, 1], other_rows[:, 1]),
        "a copy with its state_dict plays the same": differ(whole, outputs(x, core=twin)),
    }
    return [rule for rule, is_broken in rules.items() if is_broken]
