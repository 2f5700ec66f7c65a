"""The programs that fit what ships. They are not in the wheel. See docs/training.md."""
