"""The steps by which `earmark.formats.table` turns any table of questions into items."""
