"""The functions behind the commands. `earmark` exports those that are public."""
