"""All that knows git: commits, blobs, refs and hook installation."""
