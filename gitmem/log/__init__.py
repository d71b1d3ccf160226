"""The log: frames, segments, locking, recovery and redaction."""
