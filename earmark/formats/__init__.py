"""Each benchmark's published layout, in and out."""
