"""Everything that Shaney keeps, on SQLite or PostgreSQL: settings, and encrypted messages.

Queries are plain functions of a `Session`, which `Store.read` and `Store.write` hand out.
"""
