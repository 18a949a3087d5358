"""The command-line adapter, one module per command."""
