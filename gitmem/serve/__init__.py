"""Serving the memory: MCP, HTTP and the web page."""
