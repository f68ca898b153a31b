"""The processes that parse and split pages, since that work holds the GIL."""
