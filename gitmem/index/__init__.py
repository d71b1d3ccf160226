"""The index: text analysis, tantivy and exact ranking. All of it is derived from the log."""
