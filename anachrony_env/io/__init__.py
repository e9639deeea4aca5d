"""Reading and writing users' files, their formats, and the spellings of names in them."""
