# Model-written cases: the steps of a run.
positive:
  - - &test {tool: run_tests, arguments: {}, result: 1 failed}
    - *test
    - *test
  - - *test
    - &edit {tool: edit, arguments: {file: a.py, line: 3}, result: saved}
    - *test
    - {tool: edit, arguments: {line: 3, file: a.py}, result: saved}
  - [*test, &read {tool: read, arguments: {file: a.py}, result: x = 1}, *test, *edit, *test]
  - [*read, *edit, *test, *read, *edit, *test]
  - [*edit, *edit, *edit, &done {tool: run_tests, arguments: {}, result: 1 passed}]
negative:
  - [*read, *edit, *done]
  - [*test, *test]
  - [*test, *edit, *test, *read, *done]
  - - {tool: status, arguments: {job: 7}, result: 10%}
    - {tool: status, arguments: {job: 7}, result: 60%}
    - {tool: status, arguments: {job: 7}, result: done}
  - - {tool: read, arguments: {file: a.py}, result: ""}
    - {tool: read, arguments: {file: b.py}, result: ""}
    - {tool: read, arguments: {file: c.py}, result: ""}
