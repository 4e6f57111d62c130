"""The HTML page of QA's findings."""
