"""`python -m anachrony_app` is the `anachrony` command."""

from anachrony_app.cli import main

if __name__ == "__main__":
    main()
