"""The scene composer: sounds over a continuous background, with a record of all that is heard."""
