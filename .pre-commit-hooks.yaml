- id: gates
  name: gates
  description: Fail on a new near-copy or an over-complex function, anywhere in the project.
  entry: gates check
  # The hook has an environment of its own, in which a registry's implementations may not import.
  args: [code]
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
