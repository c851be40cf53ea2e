"""Reading real vote logs and fitting the herding models to them."""

from biased_bandits.votes.fit import VoteFit, fit_votes
from biased_bandits.votes.synthetic import simulate_votes

__all__ = ["VoteFit", "fit_votes", "simulate_votes"]
