"""Users' situations, played after a plain `readignore setup`."""
