"""Trying a strategy on a labeled table, with a simulated expert in place of a person."""

from learners.simulation.experts import CountingExpert, Expert, ModelExpert, RandomExpert
from learners.simulation.trials import Split, Step, interview, split, trial

__all__ = ["CountingExpert", "Expert", "ModelExpert", "RandomExpert", "Split", "Step", "interview", "split", "trial"]
