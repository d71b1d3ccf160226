"""VQL: query text to a query tree, with no I/O."""
