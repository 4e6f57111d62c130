"""The item, and the folder that holds a benchmark."""
