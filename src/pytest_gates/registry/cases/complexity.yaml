# Model-written cases. Each maps the files of a small project to their text.
positive:
  - a.py: &eleven |
      def pick(a, b, c, d, e, f):
          if a and b or c and d or e and f:
              return [x for x in a if x for y in b if y]
  - method.py: |
      class Rule:
          def holds(self, a, b):
              return a or b or a or b or a or b or a or b or a or b or a
  - closure.py: |
      def outer():
          def inner(a, b):
              return a and b and a and b and a and b and a and b and a and b and a
  - groups.py: |
      def run(job):
          try:
              job(job or job or job or job or job or job or job or job or job)
          except* OSError:
              pass
          except* ValueError:
              pass
  - a.py: *eleven
    allowlist.yaml: |
      complexity:
        - {function: pick, limit: 11, date: 2026-01-05, expires: 2026-01-06, reason: Until the rewrite.}
negative:
  - at_the_limit.py: |
      def holds(a, b):
          return a or b or a or b or a or b or a or b or a or b
  - a.py: *eleven
    allowlist.yaml: |
      complexity:
        - {function: pick, limit: 11, date: 2026-01-05, reason: One table of rules.}
  - shared_out.py: |
      def outer(a, b):
          def inner():
              return a or b or a or b or a or b or a
          return inner() and a and b and a and b and a and b
  - long_but_straight.py: |
      def steps(a):
          a.one(); a.two(); a.three(); a.four(); a.five(); a.six()
          a.seven(); a.eight(); a.nine(); a.ten(); a.eleven(); a.twelve()
  - module_level.py: |
      flag = a or b or a or b or a or b or a or b or a or b or a or b
