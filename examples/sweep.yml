# Regret from strong herding to none, at two horizons.
trials: 200
seed: 0
qualities: {arms: 5}
feedback: {name: linear-herding}
policies: [ucb, avg-ucb]
sweep:
  own_weight: [0.1, 0.3, 0.5, 0.7, 1]
  horizon: [1000, 5000]
