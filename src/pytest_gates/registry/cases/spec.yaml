# Model-written cases: a spec's data, and under `ledger` the entries of its ledger.
positive:
  - {goal: Print a greeting, acceptance_criteria: [It prints hello], metadata: {ambiguity_score: 0.21}}
  - {goal: Print a greeting, acceptance_criteria: [It prints hello]}
  - {acceptance_criteria: [It prints hello], metadata: {ambiguity_score: 0.1}}
  - {goal: Print a greeting, acceptance_criteria: [], metadata: {ambiguity_score: 0.1}}
  - {goal: Print a greeting, acceptance_criteria: [It prints hello], metadata: {clarity: {goal: 1, constraint: 1, success: 0.55}}}
  - {goal: Log in with password=swordfish1, acceptance_criteria: [It prints hello], metadata: {ambiguity_score: 0.1}}
  - goal: Print a greeting
    acceptance_criteria: [It prints hello]
    metadata: {ambiguity_score: 0.1}
    ledger: [{section: goal, key: main, value: Make it robust, source: inference}]
negative:
  - {goal: Print a greeting, acceptance_criteria: [It prints hello], metadata: {ambiguity_score: 0.1}}
  - {goal: Print a greeting, acceptance_criteria: [It prints hello], metadata: {ambiguity_score: 0.2}}
  - {goal: Print a greeting, acceptance_criteria: [{description: It prints hello, verify_command: exit 1}], metadata: {ambiguity_score: 0}}
  - {goal: Print a greeting, acceptance_criteria: [It prints hello], metadata: {clarity: {goal: 0.83, constraint: 0.75, success: 0.81}}}
  - {goal: Ask for the password before each task-list export, acceptance_criteria: [It asks], metadata: {ambiguity_score: 0.1}}
  - goal: Print a greeting
    acceptance_criteria: [It prints hello]
    metadata: {ambiguity_score: 0.1}
    ledger: [{section: goal, key: main, value: Make it robust, source: user_goal}]
