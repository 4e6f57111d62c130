"""What every layer needs and none owns: errors, the cache, safe writes, tables, parallel work."""
