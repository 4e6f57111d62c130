"""One reader for each source corpus. A reader yields labelled recordings."""
