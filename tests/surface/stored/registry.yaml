version: 1
gates:
  - is_math
  - gate_id: has_digit
    display_name: Digit
    description: Fires when the text holds a digit.
    method: rule
    implementation: callables.py:has_digit
    version: 1.0.0
    recall_threshold: 0.8
    activates_specialists: [quantity]
    cases: cases.csv
