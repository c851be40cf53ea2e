# Evaluators favour the arm that has been picked most, and the worse arm starts ahead.
horizon: 100_000
trials: 200
seed: 0
qualities: [0.9, 0.5]
feedback: {name: affinity, initial_bias: [10, 100], power: 1}
policies: [ucb, elimination, levelled-elimination]
