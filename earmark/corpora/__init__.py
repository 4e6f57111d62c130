"""One reader per source corpus, each yielding labelled recordings."""
