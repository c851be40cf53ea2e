"""How a person's report depends on an arm's quality and on the history."""

from biased_bandits.feedback.affinity import Affinity
from biased_bandits.feedback.base import FeedbackModel, Seen
from biased_bandits.feedback.herding import (
    BetaHerding,
    CustomHerding,
    Herding,
    LinearHerding,
    LogisticHerding,
    as_model,
)

__all__ = [
    "Affinity",
    "BetaHerding",
    "CustomHerding",
    "FeedbackModel",
    "Herding",
    "LinearHerding",
    "LogisticHerding",
    "Seen",
    "as_model",
]
