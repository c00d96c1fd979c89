"""The libraries' own checks, with any warning taken as a failure."""

import warnings

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo import test as zoo
from pettingzoo.test.state_test import state_test

from ers_env import ers_v0
from tables import UNUSUAL

pytestmark = pytest.mark.filterwarnings("error")
ON_EVENTS = [{"decide": "event"}, {"decide": "event", "flip": "manual", "sight_ms": 200}]
on_each_table = pytest.mark.parametrize("options", UNUSUAL + ON_EVENTS)


@on_each_table
@pytest.mark.parametrize("make", [ers_v0.env, ers_v0.raw_env])
def test_pettingzoo_accepts_the_aec_environment(make, options):
    warnings.filterwarnings("ignore", "Action space for each agent probably")  # of MultiDiscrete
    zoo.api_test(make(**options), num_cycles=300)
    zoo.seed_test(lambda: make(**options), num_cycles=100)


@on_each_table
def test_pettingzoo_accepts_the_parallel_environment(options):
    zoo.parallel_api_test(ers_v0.parallel_env(**options), num_cycles=300)
    zoo.parallel_seed_test(lambda: ers_v0.parallel_env(**options), num_cycles=100)


@on_each_table
def test_pettingzoo_accepts_the_state(options):
    state_test(ers_v0.env(**options), ers_v0.parallel_env(**options), num_cycles=50)


def test_pettingzoo_accepts_max_cycles():
    zoo.max_cycles_test(ers_v0)


@pytest.mark.parametrize("make", [ers_v0.env, ers_v0.raw_env, ers_v0.parallel_env])
def test_assigning_max_cycles_takes_effect(make):
    env = make()
    env.max_cycles = 3
    assert env.unwrapped.options.max_cycles == env.max_cycles == 3


@on_each_table
def test_gymnasium_accepts_the_single_seat(options):
    check_env(gymnasium.make("ers_env:ERS-v0", opponents="sloppy", **options).unwrapped)


@on_each_table
def test_stable_baselines3_accepts_the_single_seat(options):
    checker = pytest.importorskip("stable_baselines3.common.env_checker")
    checker.check_env(gymnasium.make("ers_env:ERS-v0", **options))


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="it is new in PettingZoo 1.27")
def test_pettingzoos_registry_passes_options_on():
    aec = pettingzoo.make("aec", "ers_env/ers-v0", num_players=3)
    parallel = pettingzoo.make("parallel", "ers_env/ers-v0", max_cycles=5)
    assert aec.possible_agents == ["player_0", "player_1", "player_2"]
    assert parallel.max_cycles == 5


@pytest.mark.parametrize("mode", gymnasium.vector.AutoresetMode)
@pytest.mark.parametrize(
    "more",
    [
        {"max_episode_steps": 200},
        {"max_episode_steps": 90, "disable_env_checker": True},
        {"decide": "event", "max_episode_steps": -1},
        {"decide": "event", "max_episode_steps": 25, "sight_ms": 300},
    ],
)
def test_the_native_vector_matches_gymnasiums_own(mode, more):
    options = {"opponents": ["random:p=0.3", "sloppy"], "num_players": 3, "max_cycles": 120}
    options |= {"burn": 20, "cardless_false_slap": "eliminate"} | more
    native = gymnasium.make_vec("ers_env:ERS-v0", 4, autoreset_mode=mode, **options)
    own = gymnasium.make_vec("ers_env:ERS-v0", 4, "sync", {"autoreset_mode": mode}, **options)
    assert native.autoreset_mode == native.metadata["autoreset_mode"] == mode
    assert_alike(native.reset(seed=5), own.reset(seed=5))
    endings = np.zeros(2)
    for actions in np.random.default_rng(0).random((500, 4)) < [0, 0.01, 0.1, 0.5]:
        assert_alike(step := native.step(actions), own.step(actions))
        endings += step[2].sum(), step[3].sum()
        if mode == gymnasium.vector.AutoresetMode.DISABLED and (over := step[2] | step[3]).any():
            assert_alike(*(env.reset(options={"reset_mask": over}) for env in (native, own)))
    assert endings.all()


def assert_alike(ours, theirs):
    if isinstance(ours, dict):
        assert ours.keys() == theirs.keys()
        for key in ours:
            mask = ours.get(f"_{key}", ...) if isinstance(ours[key], np.ndarray) else None
            assert_alike(
                *(each[key] if mask is None else each[key][mask] for each in (ours, theirs))
            )
    elif isinstance(ours, tuple) or ours.dtype == object:
        for pair in zip(ours, theirs, strict=True):
            assert_alike(*pair)
    else:
        assert ours.dtype == theirs.dtype
        np.testing.assert_array_equal(ours, theirs)


def test_gymnasiums_vector_wrappers_work():
    envs = gymnasium.make_vec("ers_env:ERS-v0", 3, max_episode_steps=4)
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
    envs.reset(seed=0)
    infos = [envs.step(np.zeros(3, int))[4] for _ in range(4)]
    assert infos[-1]["episode"]["l"].tolist() == [4, 4, 4]


def test_the_text_shows_the_pile_and_each_seat():
    env = ers_v0.env(render_mode="ansi", num_players=2, flip_ms=100)
    env.reset(options={"hands": ["Q 2", "5 8"]})
    env.step(0)
    env.step(1)
    assert env.render().splitlines() == [
        "tick 1 (0.1 s)",
        "pile: Q  (challenge by player_0, 2 left)",
        "player_0:  1 cards",
        "player_1:  2 cards  flips next, hand in flight",
    ]


@pytest.mark.parametrize("name", ["ERS-v0", "OnePile-v0"])
def test_torchrls_offer_of_frameskip_gets_the_error_that_it_expects(name):
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'"):
        gymnasium.make(f"ers_env:{name}", frameskip=1)
