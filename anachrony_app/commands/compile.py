"""`anachrony compile`."""

import typer

from anachrony_app.packages import require_ours


def compile_ahead() -> None:
    """Compile the rules and the agents now, so that nothing has to wait for them later."""
    require_ours("agents")
    from agents.search.tree import TREE
    from agents.search.unit import LOOKAHEAD
    from anachrony_env.native.threads import THREADS
    from anachrony_env.runtime.backend import ENGINE
    from anachrony_env.runtime.branching import BRANCHING

    for unit in (ENGINE, LOOKAHEAD, BRANCHING, TREE, THREADS):
        outcome = "already compiled" if unit.is_cached() else "compiled"
        unit.load()
        typer.echo(f"{unit.name}: {outcome}")
