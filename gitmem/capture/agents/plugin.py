"""The plugin that names the built-in adapters."""
