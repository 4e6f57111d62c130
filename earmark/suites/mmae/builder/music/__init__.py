"""The task `music`: arrangements of instruments, and their edits."""
