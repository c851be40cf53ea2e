"""A vote log as the fit needs it: flat arrays, item after item, each item's oldest vote first."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from biased_bandits.feedback import BetaHerding, LinearHerding

Herding = LinearHerding | BetaHerding


@dataclass(frozen=True)
class VoteLog:
    """`sizes` has one entry for each item; `up` and `shown` have one for each vote."""

    sizes: np.ndarray
    up: np.ndarray
    shown: np.ndarray

    @cached_property
    def edges(self) -> np.ndarray:
        """Item i owns the votes from edges[i] up to edges[i + 1]."""
        return np.concatenate([[0], np.cumsum(self.sizes)])

    @cached_property
    def ups(self) -> np.ndarray:
        """Each item's number of up votes."""
        return np.add.reduceat(self.up, self.edges[:-1], dtype=np.int64)

    @cached_property
    def earlier(self) -> np.ndarray:
        """For each vote, how many votes its item already had."""
        return np.arange(self.up.size) - np.repeat(self.edges[:-1], self.sizes)

    @cached_property
    def seen(self) -> np.ndarray:
        """For each vote, how many votes its voter saw."""
        return self.earlier * self.shown

    @cached_property
    def agreement(self) -> np.ndarray:
        """For each vote, the share of its item's earlier votes that went the same way."""
        ups_before = np.cumsum(self.up) - self.up
        ups_before -= np.repeat(ups_before[self.edges[:-1]], self.sizes)
        rho = ups_before / np.maximum(self.earlier, 1)
        return np.where(self.up, rho, 1 - rho)

    @property
    def has_both_kinds(self) -> bool:
        """Whether some voters saw a history and others had one hidden from them."""
        return bool(self.seen.any() and (self.seen < self.earlier).any())

    @property
    def has_dissent(self) -> bool:
        """Whether any item has votes both ways."""
        return bool(((self.ups > 0) & (self.ups < self.sizes)).any())

    def own_shares(self, model: Herding) -> np.ndarray:
        """For each vote, the s in P(up) = s·θ + (1 − s)·ρ, a form that both models have."""
        with_history = model.responses(1.0, 0.0, np.arange(1, self.sizes.max()))
        return np.concatenate([[1.0], with_history])[self.seen]

    def backwards(self) -> "VoteLog":
        """The same log with each item's newest vote first."""
        order = np.repeat(self.edges[1:] - 1, self.sizes) - self.earlier
        return VoteLog(self.sizes, self.up[order], self.shown[order])

    def distinct(self) -> tuple["VoteLog", np.ndarray]:
        """One item for each distinct sequence of votes, and the sequence that each item has."""
        text = (self.up + 2 * self.shown).astype(np.uint8).tobytes()
        edges = self.edges.tolist()
        sequences = np.array([text[a:b] for a, b in pairwise(edges)], dtype=object)
        kinds, _ = pd.factorize(sequences)
        first = ~pd.Index(kinds).duplicated()
        kept = np.repeat(first, self.sizes)
        return VoteLog(self.sizes[first], self.up[kept], self.shown[kept]), kinds
