"""Alembic runs this on the connection that `upgrade` hands it."""

from alembic import context

from storage.models.base import Base

context.configure(context.config.attributes["connection"], target_metadata=Base.metadata, transactional_ddl=True)
context.run_migrations()
