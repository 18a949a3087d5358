version: 1
agent: maze.py:agent
factory: maze.py:make_episode
episodes: 20
k: 8
seed: 42
base: {horizon: 10, branching: 4, noise: 0.05}
tiers:
  horizon: [5, 10, 20]
  branching: [2, 4, 8]
  noise: [0, 0.05, 0.2, 0.5]
levers:
  ensemble: true
  circuit_breaker: {threshold: 0.3}
  decomposition: {verify: "maze.py:verify"}
  friction: {budget: 20}
forecast: true
