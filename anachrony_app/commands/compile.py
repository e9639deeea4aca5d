"""`anachrony compile`."""

import typer

from anachrony_app.packages import require_ours


def compile_ahead() -> None:
    """Compile the rules and the agents now, so that nothing has to wait for them later."""
    require_ours("agents")
    from agents.units import UNITS
    from anachrony_env.backend import ENGINE
    from anachrony_env.native.threads import THREADS

    for unit in (ENGINE, *UNITS, THREADS):
        outcome = "already compiled" if unit.is_cached() else "compiled"
        unit.load()
        typer.echo(f"{unit.name}: {outcome}")
