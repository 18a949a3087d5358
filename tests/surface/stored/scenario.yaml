version: 1
agent: callables.py:agent
factory: callables.py:make_episode
episodes: 1
k: 4
tiers:
  horizon: [1, 2]
  noise: [0, 0.25]
levers:
  friction: {budget: 0.5}
