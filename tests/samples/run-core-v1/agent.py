"""This run's agent. It needs PyTorch, and runs the code in core/."""

from ers_training.cores.own import trained_agent

policy = trained_agent(__file__, "mine.py:Leaky:units=4")
