# Accepted findings, each with a date and a reason. `gates allow` adds one; `gates tidy` tightens.
version: 1
originality:
  - functions:
      - src/shop.py::order_total
      - src/shop.py::quote_total
    date: 2026-01-05
    reason: Quotes round differently.
    score: 1.00
    expires: 2999-01-01
complexity:
  - function: src/shop.py::sign
    limit: 4
    date: 2026-01-05
    reason: Four cases are the point.
    shape: sb741c37b06-9d23390ff34c8f5bfda2e597
