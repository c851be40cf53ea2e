# What a wrong belief about the voters costs, on five arms drawn anew for each trial.
horizon: 5000
trials: 200
seed: 0
qualities: {arms: 5}
feedback: {name: logistic-herding, steepness: 4, midpoint: 0.5}
policies:
  - ucb
  - {name: posterior-thompson, label: True model}
  - name: posterior-thompson
    label: Assumes linear herding
    assume: {name: linear-herding, own_weight: 0.5}
