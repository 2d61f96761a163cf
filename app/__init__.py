"""Joins ingest, clustering and scoring: settings, storage, the pipeline and the command line."""
