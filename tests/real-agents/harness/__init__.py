"""Runs real coding agents against a scripted model, with and without readignore."""
