# Model-written cases: the generations of a loop.
positive:
  - [&one {fields: {id: int}}]
  - [*one, &two {fields: {id: int, title: str}}]
  - [*one, *two, *one, *two]
  - [&failing {fields: {id: int}, criteria: {tests: false}}, *failing, *failing]
  - [&passing {fields: {id: int}, criteria: {tests: true}}, {fields: {id: int}, criteria: {tests: null}}]
  - [*passing, *one]  # a criterion that passed is no longer reported
negative:
  - [*one, *one]
  - [*one, *two, *two]
  - [*two, *one, *two, *two]
  - [*failing, *passing]
  - [*failing, *failing, *passing, *passing]
