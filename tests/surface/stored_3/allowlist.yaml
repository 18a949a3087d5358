# Accepted findings, each with a date and a reason. `gates allow` adds one; `gates tidy` tightens.
# A `# from PATH` line keeps the additions of two branches apart, so that they merge.
version: 2
originality:
  # from src/shop.py
  - functions:
      - src/shop.py::remind
      - src/shop.py::send_invoice
    date: 2026-01-05
    reason: Both mails are built alike on purpose.
    score: 0.504
    expires: 2999-01-01
    shape: dd7f7f55-99-aDFDyVR1SIez73Iy 55618d40-74-b_ODyV_BJIezD3Iy
complexity:
  # from src/shop.py
  - function: src/shop.py::visit_sign
    limit: 4
    date: 2026-01-05
    reason: One branch for each sign.
    shape: b741cf9a-18-_Z_____XdW__gr__
cognitive:
  # from src/shop.py
  - function: src/shop.py::visit_sign
    limit: 6
    date: 2026-01-05
    reason: One branch for each sign.
    shape: b741cf9a-18-_Z_____XdW__gr__
inherited:
  - date: 2026-01-05
    reason: Already here when the gate was adopted; not reviewed yet.
    originality:
      - {functions: ["src/shop.py::total_gross", "src/shop.py::total_net"], score: 1.00, shape: 05fdaa92-22-a___OM__e__diS_3 05fda85f-22-a___OM__e__diS_3}
    complexity:
      - {function: "src/shop.py::first_gap", limit: 4, shape: 7402d1a2-13-D_Jj____q_______}
    cognitive:
      - {function: "src/shop.py::first_gap", limit: 6, shape: 7402d1a2-13-D_Jj____q_______}
