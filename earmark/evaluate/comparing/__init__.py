"""Several runs side by side: paired tests, leaderboards and tables for a paper."""
