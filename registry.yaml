# Our own gates obey the contract too.
version: 1
gates:
  - originality
  - complexity
  - ambiguity
  - convergence
  - stagnation
