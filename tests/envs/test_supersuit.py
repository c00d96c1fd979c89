"""The manual's SuperSuit recipe, and the traps that it warns of."""

import re

import numpy as np
import pytest
import supersuit
from stable_baselines3 import PPO

from ers_env import ers_v0
from tables import ROOT

PAGE = (ROOT / "docs" / "libraries.md").read_text(encoding="utf-8")
RECIPE = re.search(r"^import supersuit\n.*?(?=^model =)", PAGE, re.M | re.S)[0]


def vector_of(recipe):
    names = {}
    exec(recipe, names)
    return names["vector"]


def next_deals(vector):
    vector.reset()  # as `learn` does
    return {info["game_seed"] for info in vector.reset_infos}


def test_the_recipe_deals_each_table_its_own_games_and_can_be_repeated():
    deals = next_deals(vector_of(RECIPE))
    assert len(deals) == 4 and deals == next_deals(vector_of(RECIPE))


def test_pettingzoos_own_order_deals_each_table_its_own_games():
    table = ers_v0.parallel_env()
    table.reset(seed=0)
    seats = supersuit.pettingzoo_env_to_vec_env_v1(table)
    vector = supersuit.concat_vec_envs_v1(seats, 4, base_class="stable_baselines3")
    assert len(next_deals(vector) | next_deals(vector)) == 8


def test_the_vector_has_no_seed_and_hides_how_a_game_ended():
    vector = vector_of(RECIPE.replace('decide="event"', "max_cycles=1"))
    *_, over, infos = vector.step(np.zeros(16, int))
    assert over.all() and infos[0]["tick"] == 0 and "TimeLimit.truncated" not in infos[0]
    with pytest.raises(AttributeError, match="seed"):
        PPO("MlpPolicy", vector, seed=0)


def test_frame_skip_agent_indicator_and_black_death_do_as_the_manual_says():
    def first_step(wrapper, *arguments, **table):
        env = wrapper(ers_v0.parallel_env(**table), *arguments)
        env.reset(seed=0)
        return [each["player_0"] for each in env.step(dict.fromkeys(env.agents, 0))]

    assert first_step(supersuit.frame_skip_v0, 2)[4]["tick"] == 2
    assert first_step(supersuit.agent_indicator_v0)[0][-4:].tolist() == [120, 0, 0, 0]
    assert not any(first_step(supersuit.black_death_v3, max_cycles=1)[2:4])
