# Voters weigh their own experience at 0.3, and the average vote at 0.7.
horizon: 5000
trials: 1000
seed: 0
qualities: [0.9, 0.8, 0.5]
feedback: {name: linear-herding, own_weight: 0.3}
policies:
  - {name: ucb, beta: 2}
  - {name: avg-ucb}
