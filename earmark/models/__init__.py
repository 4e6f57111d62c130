"""The interface of models, its implementations, and the runner that sends requests to them."""
