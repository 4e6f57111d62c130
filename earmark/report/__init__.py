"""Self-contained HTML pages. The layers above say what is on a page; this one shows it."""
