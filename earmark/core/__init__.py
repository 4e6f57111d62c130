"""Tools that all layers use: errors, the cache, safe file writing, tables and parallel work."""
