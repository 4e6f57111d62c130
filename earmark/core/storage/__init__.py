"""Files that Earmark keeps: safe writing, logs, output folders and the cache."""
