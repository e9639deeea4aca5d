"""`anachrony arena`: duplicate matches between agents."""

from functools import partial

from anachrony_app import measuring, options


def arena(
    agents: measuring.Agents,
    games: measuring.Games = 960,
    seed: measuring.FirstSeed = 0,
    players: measuring.Players = None,
    paths: options.Paths = None,
    leaders: options.Leaders = None,
    evacuations: options.Evacuations = None,
    side: options.Side = "A",
    modules: options.Modules = None,
    variants: options.Variants = None,
    components: options.Components = None,
    threads: measuring.Threads = None,
    ray: measuring.Ray = None,
    only: measuring.Only = None,
    as_json: measuring.Json = False,
    save: measuring.Save = None,
    csv: measuring.Csv = None,
    records: measuring.Records = None,
) -> None:
    """Play agents against each other on the same seeds, with seats and Paths rotated."""
    from agents.measuring import arena

    seats = measuring.seats(agents, players)
    config = options.game_config(
        seats, paths, leaders, side, modules, variants, "normal", components, evacuations
    )
    run = partial(arena, *agents, config=config, games=games, seed=seed)
    measuring.report(
        partial(run, threads=threads, ray=ray, only=only, records=records), as_json, save, csv
    )
