"""Reading real vote logs and fitting the herding models to them."""

from biased_bandits.votes.synthetic import simulate_votes as simulate_votes
