"""The gate registry."""
