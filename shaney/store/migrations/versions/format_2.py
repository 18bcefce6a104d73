"""Reply links."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("messages", sa.Column("reply_to", sa.BigInteger))
