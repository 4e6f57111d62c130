"""From a manifest's tasks to a plan, with as little new planning as possible."""
