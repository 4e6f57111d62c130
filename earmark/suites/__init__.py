"""One folder for each benchmark. Earmark finds them through the entry point `earmark.suites`."""
