"""Choosing pages for each reader, and saying why."""
