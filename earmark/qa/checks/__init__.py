"""The built-in checks, each behind an `earmark.checks` entry point."""
