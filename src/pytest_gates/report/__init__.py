"""Verdicts as text, as JSON, and in the formats of CI systems."""
