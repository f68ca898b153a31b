"""Writing to disk, so that a bad day damages neither the site nor anyone else's files."""
