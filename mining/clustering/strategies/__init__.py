"""Ways to choose the next pair, and to cluster under the answers."""

from mining.clustering.strategies.base import Strategy
from mining.clustering.strategies.classic import NPU, MinMax, RandomPairs
from mining.clustering.strategies.spreading import Spreading

STRATEGIES: dict[str, type[Strategy]] = {"spreading": Spreading, "npu": NPU, "min-max": MinMax, "random": RandomPairs}
