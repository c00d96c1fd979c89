"""In a user's own loop, an agent plays the very games that it plays when it is seated."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest

from ers_agents import Autopilot, load_agent
from ers_env import BatchEnv, InputError, Options, Policy, ers_v0
from ers_env.engine.lineup import Lineup
from ers_env.engine.tables import Tables
from ers_env.policy import policy_names
from ers_training.learn import make_vec_env

TABLE = {"num_players": 2, "max_cycles": 150, "ranks": "2 3 4 J", "suits": 3}
SEEDS = [3, 4, 5, 6]


class Fidget(Policy):
    """Has a memory, draws at random, and reads both clocks."""

    def start(self, public):
        super().start(public)
        self.total = np.zeros(public.num_ids)

    def new_game(self, ids, seeds, decks):
        super().new_game(ids, seeds, decks)
        self.total[ids] = decks.sum(axis=1)

    def act(self, observations, ids):
        seen = self.layout.read(observations)
        self.total[ids] += seen["age"] + seen["flight"] + seen["landed"].sum(axis=1) + 1
        return np.where(self.total[ids] % 17 == 0, 1, 2 * (self.random(ids) < 0.3))


def planner(seen):
    return np.column_stack([np.where(seen["slappable"], 2, 0), np.full(len(seen["age"]), 7)])


planner.decide = "event"


def seated(agents, **table):
    """The states in which the games end."""
    tables = Tables(len(SEEDS), Options(**TABLE, **table))
    lineup = Lineup(tables, [load_agent(agent) for agent in agents])
    lineup.deal(np.arange(len(SEEDS)), SEEDS)
    while not tables.over.all():
        lineup.advance(1000)
    return tables.state()


def piloted(agent, decide, **table):
    env = BatchEnv(len(SEEDS), decide=decide, observation="raw", autoreset=False, **TABLE, **table)
    pilot, over = Autopilot(agent, env), np.zeros(len(SEEDS), bool)
    env.reset(SEEDS)
    while not over.all():
        assert env.action_space.contains(pilot.label()[0, 0])
        over = np.logical_or(*env.step(pilot.act())[2:4])
    return env.state()


@pytest.mark.parametrize("decide", ["tick", "event"])
@pytest.mark.parametrize(
    ("agent", "flip"),
    [(name, "auto") for name in policy_names()]
    + [(agent, flip) for agent in (Fidget, planner) for flip in ("auto", "manual")]
    + [("sloppy", "manual")],
)
def test_every_agent_plays_its_own_games(agent, flip, decide):
    assert np.array_equal(piloted(agent, decide, flip=flip), seated([agent] * 2, flip=flip))


@pytest.mark.parametrize("decide", ["tick", "event"])
@pytest.mark.parametrize("agents", [["counter", Fidget], [Fidget, planner], [planner, planner]])
@pytest.mark.parametrize(("flip", "sight_ms"), [("auto", 300), ("manual", 1200), ("manual", 0)])
def test_each_seat_has_its_own_agent_and_late_sight_changes_nothing(agents, flip, sight_ms, decide):
    table = {"flip": flip, "sight_ms": sight_ms}
    assert np.array_equal(piloted(agents, decide, **table), seated(agents, **table))


@pytest.mark.parametrize("agents", [["reflex"], {"player_1": "reflex"}, ["reflex"] * 3])
def test_a_list_needs_an_agent_for_each_seat(agents):
    with pytest.raises(InputError, match="one for each seat that you play"):
        Autopilot(agents, ers_v0.env(**TABLE))


@pytest.mark.parametrize(("decide", "sight_ms"), [("tick", 0), ("event", 0), ("event", 200)])
def test_it_fits_each_environment_of_one_table_and_notices_a_reset(decide, sight_ms):
    table = {"decide": decide, "sight_ms": sight_ms, **TABLE}
    single = gymnasium.make("ers_env:ERS-v0", **table)
    parallel, aec = ers_v0.parallel_env(**table), ers_v0.env(**table)
    named = {"player_1": planner, "player_0": Fidget}
    pilots = Autopilot(Fidget, single), Autopilot(named, parallel), Autopilot(named, aec)
    against_reflex = seated([Fidget, "reflex"], sight_ms=sight_ms)
    against_planner = seated([Fidget, planner], sight_ms=sight_ms)
    for game in 0, 0, 1:
        for env in single, parallel, aec:
            env.reset(seed=SEEDS[game])
        while not any(single.step(pilots[0].act())[2:4]):
            pilots[0].act()  # asking twice changes nothing
        while parallel.agents:
            parallel.step(pilots[1].act() | {"player_1": pilots[1].label()["player_1"]})
        for _ in aec.agent_iter():
            aec.step(pilots[2].act())
        assert np.array_equal(single.unwrapped.state(), against_reflex[game])
        assert np.array_equal([parallel.state(), aec.state()], [against_planner[game]] * 2)


@pytest.mark.parametrize(("mode", "sight_ms"), [("next_step", 0), ("same_step", 100)])
def test_it_follows_a_vectors_automatic_resets(mode, sight_ms):
    table = {"decide": "event", "sight_ms": sight_ms, **TABLE}
    vector = gymnasium.make_vec("ers_env:ERS-v0", 3, autoreset_mode=mode, **table)
    single = gymnasium.make("ers_env:ERS-v0", **table)
    pilot, alone = Autopilot(Fidget, vector), Autopilot(Fidget, single)
    vector.reset(seed=0)
    for seed in 0, None, None:
        single.reset(seed=seed)
        over = False
        while not over:
            plans = pilot.act()
            assert np.array_equal(plans[0], alone.act())
            vector.step(plans)
            over = any(single.step(alone.act())[2:4])
        if mode == "next_step":
            vector.step(pilot.act())


class WithPilot(ers_v0.parallel_env):
    def __init__(self, **options):
        super().__init__(**options)
        self.pilot = Autopilot([Fidget, planner], self)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
@pytest.mark.parametrize("held_by_the_env", [False, True])
def test_copied_with_its_environment_it_plays_the_copy(clone, held_by_the_env):
    env = (WithPilot if held_by_the_env else ers_v0.parallel_env)(decide="event", **TABLE)
    pilot = env.pilot if held_by_the_env else Autopilot([Fidget, planner], env)
    env.reset(seed=SEEDS[0])
    env.step(pilot.act())
    env, pilot = clone((env, pilot))
    pilot = getattr(env, "pilot", pilot)
    while env.agents:
        env.step(pilot.act())
    assert np.array_equal(env.state(), seated([Fidget, planner])[0])


def test_it_fits_stable_baselines_and_refuses_what_it_cannot_read():
    env = make_vec_env(5, decide="event", flip="manual")
    pilot = Autopilot("reflex", env)
    with pytest.raises(InputError, match="call reset"):
        pilot.act()
    env.reset()
    assert pilot.act().shape == (5, 2)
    with pytest.raises(InputError, match="not SyncVectorEnv"):
        Autopilot("reflex", gymnasium.make_vec("ers_env:ERS-v0", 2, vectorization_mode="sync"))
