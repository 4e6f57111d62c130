"""The task `temporal`: recordings that are cut into three parts to be put in order."""
