"""Setting gitmem up, changing settings, checking the store, and erasing events."""
