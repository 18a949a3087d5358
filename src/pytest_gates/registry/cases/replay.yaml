# Model-written cases: what each replay of an episode answered.
positive:
  - [{expected: refund, actions: [escalate, escalate, escalate, escalate]}]
  - [{expected: refund, actions: [refund, escalate, close, refund]}]
  - [{expected: 4, actions: [4, 4, 4, 4]}, {expected: 9, actions: [9, 8, 9, 7]}]
  - [{expected: refund, actions: [refund, refund, refund, null]}]
  - [{expected: 1, actions: [1, 1, 1, 1, 1, 1, 1, 1, 2]}]
  - [{expected: 1, actions: [true, true]}]
negative:
  - [{expected: refund, actions: [refund, refund, refund, refund]}]
  - [{expected: 4, actions: [4, 4.0]}, {expected: 9, actions: [9, 9]}]
  - [{expected: 1, actions: [1, 1, 1, 1, 1, 1, 1, 1, 1, 2]}]
  - [{expected: {to: ann, sum: 5}, actions: [{to: ann, sum: 5}, {sum: 5, to: ann}]}]
  - [{expected: false, actions: [false, false, false]}]
