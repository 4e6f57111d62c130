"""`timed`: recordings with timed labels, from their files to the pieces that tasks use."""
