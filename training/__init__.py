"""The programs that fit what ships. They are no part of the wheel; docs/training.md has the order."""
