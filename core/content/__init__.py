"""What all that operators edit has in common: described fields, translations and merging."""
