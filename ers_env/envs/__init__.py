"""The array and Gymnasium environments. The PettingZoo ones are in `ers_env.ers_v0`."""
