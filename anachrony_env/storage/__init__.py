"""Games as named columns, in which they outlast changes to the state's layout."""
