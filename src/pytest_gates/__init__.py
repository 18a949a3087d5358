"""Gates for code that agents write, and for the loops that write it."""

__version__ = "0.3.0"
