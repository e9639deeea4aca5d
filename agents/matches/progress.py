"""The bar that counts a command's games."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress


@contextmanager
def progress_bar(title: str, games: int, wanted: bool) -> Iterator[Callable[[], None]]:
    """Yields the function that counts a game. The bar shows only on a terminal or in a notebook."""
    console = Console(stderr=True)
    shown = wanted and (console.is_terminal or console.is_jupyter)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not shown) as bar:
        task = bar.add_task(title, total=games)
        yield lambda: bar.advance(task)
