# Model-written cases. Each maps the files of a small project to their text.
positive:
  - a.py: &total |
      def total(items, rate):
          result = 0
          for item in items:
              if item.price > 0:
                  result += item.price * rate
          return round(result, 2)
    b.py: *total
  - a.py: *total
    renamed.py: |
      def amount(rows, factor):
          """Other names, other literals."""
          acc = 0.0
          for row in rows:
              if row.price > 10:
                  acc += row.price * factor
          return round(acc, 4)
  - a.py: *total
    method.py: |
      class Cart:
          async def total(self, items: list, rate: float) -> float:
              result: float = 0
              async for item in items:
                  if item.price > 0:
                      result += item.price * rate
              return round(result, 2)
  - one_file.py: |
      def load(path):
          with open(path, encoding="utf-8") as file:
              return [line.strip() for line in file if line.strip()]

      def outer():
          def read(name):
              with open(name, encoding="ascii") as source:
                  return [row.strip() for row in source if row.strip()]
  - a.py: *total
    b.py: *total
    third.py: *total
    allowlist.yaml: &listed |
      originality:
        - {functions: [a.py::total, b.py::total], date: 2026-01-05, reason: Two on purpose.}
negative:
  - a.py: *total
  - a.py: *total
    b.py: *total
    allowlist.yaml: *listed
  - a.py: *total
    other_logic.py: |
      def heaviest(items, rate):
          result = 0
          for item in items:
              if item.weight < rate:
                  result = max(result, item.weight)
          return int(result)
  - a.py: *total
    tests/test_a.py: *total
  - small.py: |
      def first(pair):
          return pair[0]

      def second(pair):
          return pair[1]
  - tables.py: |
      def english():
          return {1: "one", 2: "two", 3: "three", 4: "four", 5: "five", 6: "six", 7: "seven"}

      def french():
          return {1: "un", 2: "deux", 3: "trois", 4: "quatre", 5: "cinq", 6: "six", 7: "sept"}
