"""Simhaven: two small simulated worlds behind one MCP server. All of its data is invented."""
