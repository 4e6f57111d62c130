"""Audio as recipes. A recipe lists the source files of a clip and the steps that render it."""
