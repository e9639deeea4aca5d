"""The `anachrony` command."""
