"""The commands that work on a whole project, one folder each."""
