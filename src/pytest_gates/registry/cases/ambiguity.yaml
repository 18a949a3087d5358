# Model-written cases: clarity scores.
positive:
  - {goal: 0.3, constraint: 0.3, success: 0.3}
  - {goal: 1, constraint: 1, success: 0.55}  # clear overall, but under one floor
  - {goal: 0.74, constraint: 1, success: 1}
  - {goal: 0.75, constraint: 0.65, success: 0.70}  # on every floor, but over the limit
  - {goal: 0.82, constraint: 0.75, success: 0.81}
  - {goal: 1, constraint: 1, success: 1, context: 0.59}
negative:
  - {goal: 1, constraint: 1, success: 1}
  - {goal: 0.9, constraint: 0.8, success: 0.7}
  - {goal: 0.83, constraint: 0.75, success: 0.81}  # exactly on the limit
  - {goal: 0.75, constraint: 1, success: 1}
  - {goal: 0.9, constraint: 0.9, success: 0.9, context: 0.6}
