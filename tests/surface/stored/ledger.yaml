# Decisions, oldest first. `gates ledger show` gives those in force.
version: 1
entries:
  - section: goal
    key: main
    value: List the open tasks
    source: user_goal
    provenance: user_confirmed
    confidence: 1.0
  - section: constraints
    key: storage
    value: SQLite
    source: repo_fact
    provenance: model_inferred
    confidence: 0.5
  - section: constraints
    key: storage
    value: MySQL
    source: repo_fact
    provenance: model_inferred
    confidence: 0.5
    rationale: Seen in setup.cfg
  - section: constraints
    key: storage
    value: SQLite
    source: user_goal
    provenance: user_confirmed
    confidence: 1.0
    settled: true
  - section: inputs
    key: file
    value: "[from-code] It reads tasks.json"
    source: repo_fact
    provenance: model_inferred
    confidence: 0.5
    status: observed
