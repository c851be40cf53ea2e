# Each voter's own experience counts for two votes. Two-stage hides the votes while it learns.
horizon: 1e5
trials: 200
seed: 0
qualities: [0.7, 0.5]
feedback: {name: beta-herding, own_signals: 2}
policies:
  - ucb
  - {name: two-stage, alpha: 0.6}
