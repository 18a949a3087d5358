version: 1
name: SmolLM2-135M-Instruct on chained arithmetic
agent: arithmetic.py:agent
factory: arithmetic.py:make_episode
episodes: 30
k: 8
seed: 42
base: {horizon: 2, branching: 5, noise: 0}
tiers:
  horizon: [1, 2, 4, 8]
  branching: [2, 5, 10, 30]
  noise: [0, 0.5, 1]
levers: [ensemble]
forecast: true
