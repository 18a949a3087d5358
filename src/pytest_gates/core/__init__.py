"""What every gate shares: errors, config, the verdict type, and reading and writing files."""
