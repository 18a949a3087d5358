"""Which gates a project has configured, and running them: all that the two adapters share."""
