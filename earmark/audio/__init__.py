"""Audio as recipes: describe what is heard, decode what it is made of, render it once."""
