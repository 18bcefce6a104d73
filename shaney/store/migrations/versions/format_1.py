"""The first storage format. A new store is made from the schema, so nothing leads up to this."""

revision = "1"
down_revision = None
