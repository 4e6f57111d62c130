"""Self-contained HTML pages. Higher layers decide the content, and this layer displays it."""
