"""One loader for each source corpus. A loader yields labelled recordings."""
