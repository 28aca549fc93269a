"""Runs a session against a source for as long as it takes, and acts on a lock."""
