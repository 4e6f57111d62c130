"""The Label Studio server: starting it, pushing tasks to it and pulling verdicts from it."""
