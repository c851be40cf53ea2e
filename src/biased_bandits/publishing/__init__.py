"""Turning notebooks into the book. A notebook needs only `Chapter` and `rules`."""

from biased_bandits.publishing import rules
from biased_bandits.publishing.chapter import Chapter

__all__ = ["Chapter", "rules"]
