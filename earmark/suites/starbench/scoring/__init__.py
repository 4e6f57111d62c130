"""STAR-Bench's protocol: every item asked several ways, and averaged as the paper does."""
