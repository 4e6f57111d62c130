"""From a manifest to items with recipes, and from those to a benchmark folder."""
