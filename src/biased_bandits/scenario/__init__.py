"""Experiments written as YAML files, and their results saved to folders."""

from biased_bandits.scenario.api import load_result, run_scenario

__all__ = ["load_result", "run_scenario"]
