"""The task `perception`: synthesised tests of range and sensitivity."""
