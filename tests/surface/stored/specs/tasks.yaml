goal: List the open tasks
constraints:
  - No network
acceptance_criteria:
  - Tasks can be created
  - description: Done tasks are not listed
    verify_command: pytest -k done
    expected_artifacts: [tasks.py]
ontology_schema:
  fields:
    - name: title
      type: string
metadata:
  ambiguity_score: 0.15
  ledger: ../ledger.yaml
