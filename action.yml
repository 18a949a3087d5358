name: pytest-gates
description: Run the gates, and fail a pull request that loosens them until a person approves it.
inputs:
  gates:
    description: The gates to check, as `gates check` takes them. All by default.
    default: ""
  label:
    description: The label that approves the commit it is added on. Empty turns labels off.
    default: gates-approved
  working-directory:
    description: The project's folder.
    default: .
  token:
    description: Reads the pull request's reviews, and who may write.
    default: ${{ github.token }}
# To spare later jobs the parsing, keep ~/.cache/pytest-gates: see docs/code/ci.md.
runs:
  using: composite
  # Values reach a script through the environment only, so that none can be read as shell.
  # With -P, Python imports no module from the checkout in place of pip or of ours.
  steps:
    - id: install
      name: Install pytest-gates
      shell: bash
      run: python -P -m pip install --quiet "$GITHUB_ACTION_PATH"
    # Before the check, which imports the project's own gates.
    - name: Review what the change lets in
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GATES_LABEL: ${{ inputs.label }}
        GATES_TOKEN: ${{ inputs.token }}
      run: python -P -m pytest_gates.tools.review.action review
    - name: Check
      if: ${{ !cancelled() && steps.install.outcome == 'success' }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GATES_NAMES: ${{ inputs.gates }}
      run: python -P -m pytest_gates.tools.review.action check
