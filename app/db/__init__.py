"""Persistence: models, repositories, connections, migrations and backups."""
