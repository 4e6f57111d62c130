"""The tasks `needle`, `count` and `order`, which plant sounds in a long background."""
