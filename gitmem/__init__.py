"""gitmem."""
