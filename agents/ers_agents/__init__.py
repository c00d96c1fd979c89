"""Policies for Egyptian Rat Screw: heuristics and trained networks. None needs torch."""

from ers_agents.autopilot import Autopilot
from ers_agents.heuristics import Heuristic
from ers_agents.loading import load_agent

__all__ = ["Autopilot", "Heuristic", "load_agent"]
