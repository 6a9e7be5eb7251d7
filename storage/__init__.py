"""SQLAlchemy models, Alembic migrations and queries."""
