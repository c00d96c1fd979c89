"""Ways in which the kernel could be handed what it must not touch."""

import errno
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numba
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from envs.kinds import each_kind, play, started
from ers_env import BatchEnv, InputError, Options, Policy
from ers_env.kernel import jit
from tables import random_actions


@each_kind
def test_an_environment_unpickled_onto_shared_memory_leaves_it_alone(kind):
    env, buffers = started(kind), []
    data = pickle.dumps(env, 5, buffer_callback=buffers.append)
    shared = [bytes(buffer.raw()) for buffer in buffers]  # read-only, as a store's are
    before = [bytearray(each) for each in shared]
    twin = pickle.loads(data, buffers=shared)
    assert data_equivalence(play(kind, twin, 40), play(kind, env, 40), exact=True)
    assert shared == before != []


@pytest.mark.parametrize("decide", ["tick", "event"])
def test_two_threads_on_one_environment_lose_no_card(decide):
    env = BatchEnv(512, decide=decide, tick_ms=1000, flip_ms=1000)
    env.reset(seed=0)

    def work(seed):
        for actions in random_actions(np.random.default_rng(seed), (200, 512, 4), 0.3):
            env.step(actions)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, range(2)))
    seen = env.state_layout.read(env.state())
    assert (seen["card_counts"].sum(axis=1) + seen["pile_count"] + seen["burnt_count"] == 52).all()


def test_a_policy_cannot_edit_the_rules_or_the_layout():
    class Meddler(Policy):
        def start(self, public):
            for mapping, key in (public.options.chances, "J"), (public.layout.slices, "age"):
                with pytest.raises(TypeError):
                    mapping[key] = 9
            public.options.chances.clear()

        def act(self, observations, ids):
            return ids * 0

    with pytest.raises(InputError, match="Meddler"):
        gymnasium.make("ers_env:ERS-v0", opponents=Meddler)
    assert Options().chances == {"J": 1, "Q": 2, "K": 3, "A": 4}


@pytest.mark.parametrize("kind", ["single", "vector"])
def test_a_reset_that_fails_in_an_opponent_has_dealt_nothing(kind):
    failing = []

    class Moody(Policy):
        def new_game(self, ids, seeds, decks):
            if failing:
                raise RuntimeError("not today")

        def act(self, observations, ids):
            return ids * 0

    env, twin = (started(kind, opponents=Moody) for _ in range(2))
    failing.append(True)
    with pytest.raises(InputError, match="not today"):
        env.reset(seed=99)
    failing.clear()
    assert data_equivalence(play(kind, env, 20), play(kind, twin, 20), exact=True)
    assert data_equivalence(env.reset(), twin.reset(), exact=True)


def test_a_damaged_or_full_cache_costs_only_a_compilation(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def compiles():
        def double(number):
            return 2 * number

        loop = jit.entry(double)
        assert loop(21) == 42
        return not loop.stats.cache_hits

    assert compiles() and not compiles()
    for damaged in "*.nbi", "*.nbc":
        next(tmp_path.rglob(damaged)).write_bytes(b"")
        assert compiles() and not compiles()

    def no_room(*paths):
        raise OSError(errno.ENOSPC, "No space left on device")

    next(tmp_path.rglob("*.nbc")).write_bytes(b"")
    monkeypatch.setattr(os, "replace", no_room)
    assert compiles() and compiles()  # damaged and full, and then only full


def test_the_kernel_is_compiled_without_reference_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def first(array):
        return array[0]

    def counts_references(loop):
        assert loop(np.ones(1)) == 1
        return "@NRT_decref" in loop.inspect_llvm(loop.signatures[0])

    assert counts_references(numba.njit(first)) and not counts_references(jit.entry(first))


def test_the_kernel_runs_on_a_numba_that_has_lost_its_private_names(tmp_path):
    program = """
import numba, numpy as np
from numba.core import caching, ccallback, cpu  # Numba's own users of the name come first

del caching.FunctionCache
for kind in cpu.CPUTargetOptions.__mro__:
    if "_nrt" in vars(kind):
        del kind._nrt

from ers_env.kernel.entry import draw_uniforms

draws = np.zeros(1)
draw_uniforms(np.zeros(1, np.uint64), draws)
assert draws[0] == (0xE220A8397B1DCDAF >> 11) / 2**53  # SplitMix64's first output
"""
    own_cache = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", program], env=own_cache, check=True)
