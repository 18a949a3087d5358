# Accepted findings, each with a date and a reason. See docs/allowlist.md.
version: 1
