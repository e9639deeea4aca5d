"""Which work can be pending in each phase, and in what order."""

import re
from collections.abc import Sequence

from anachrony_env.errors import PositionError
from anachrony_env.rules.names import Phase
from anachrony_env.rules.state import Task
from anachrony_env.rules.vocabulary import Do

_GOODS = """gain | lose | pick_resource | pay_resource | lose_worker | pick_exosuit | draw_resource
    | spend_breakthrough | draw_breakthrough | place_anomaly | retrieve_warp"""
# What cards do. A Construct's payment, Research dice and Adventure cards come only at the front.
_EFFECT = f"""{_GOODS} | choose | remove_anomaly | place_on_main_board | place_on_player_board
    | copy_action | capital_action | construct | build_free | recruit | recruit_from_card | research
    | mine | focus | focus_for_water | focus_for_resources | repay | move_tracker | adventure
    | keep_benefit | upgrade_power | upgrade_sensor | enlist | activate_workers | clone_worker
    | pay_supply | reveal_building | reveal_experiment"""
_UNDER_WAY = """pick_worker | pay_experiment | world_council | discount pay_bill
    | ( lose_worker | pay_resource | spend_breakthrough )* pay_breakthroughs? place_superproject
    | ( roll_shape roll_icon? | roll_icon ) read_dice | pick_icon | reroll
    | draw_adventure? pick_adventure | roll_adventure"""
_EFFECTS = f"( {_UNDER_WAY} )? ( {_EFFECT} )*"
_DRAFT = "( deal_draft_card* | draft+ ) resolve_draft"
_ENERGY = "( draw_core chronossus_power_up )?"
_COMMAND = """( opponent_superproject | draw_adventure? chronossus_adventure
    | ( opponent_research | reveal_building | reveal_experiment | chronossus_build )+ )
    chronossus_upgrade? chronossus_move?"""

_ORDERS = {
    Phase.SETUP: f"""set_up | ( deal_path | deal_evacuation )+ lay_out
        | reveal_building* reveal_superproject? deal_alternate_tile* reveal_experiment*
          deal_action_tile? ( deal_condition | deal_objective | {_DRAFT} )?
          take_starting_assets start_game
        | draw_breakthrough* ( {_DRAFT} )? start_game | pick_leader+ preparation""",
    Phase.PREPARATION: """preparation | reveal_superproject? reveal_experiment* reveal_building*
        draw_recruit_card? draw_mine_card paradox_phase""",
    Phase.PARADOX: """paradox_phase | retrieve_warp? place_anomaly* power_up_phase | roll_paradox*
        check_warps* opponent_paradox* opponent_anomaly? suffer_anomalies power_up_phase""",
    Phase.POWER_UP: f"power_up_phase | {_ENERGY} hydrocores? power_up* {_ENERGY} warp_phase",
    Phase.WARP: f"""warp_phase | opponent_warp? warp* opponent_warp? action_rounds
        | opponent_warp open_warp action_rounds
        | ( order_warps | ( {_GOODS} )* place_warp? ) lose? open_warp* opponent_warp?
          action_rounds""",
    Phase.ACTION_ROUNDS: f"""start_turn | {_EFFECTS} turn? end_turn
        | ( chronobot_turn | chronobot_research | revised_chronobot_turn | chronossus_turn
          | {_COMMAND} ) end_turn""",
    Phase.CLEAN_UP: f"""clean_up | draw_collapsing_tile+ end_era
        | ( {_EFFECTS} retrieve_workers )? ( roll_trajectory? move_impact )?
          check_impact end_era""",
    Phase.OVER: "",
}
_PATTERNS = {
    phase: re.compile(re.sub(r"[a-z_]+", r"(?:\g<0>,)", order), re.VERBOSE)
    for phase, order in _ORDERS.items()
}


def check_order(phase: Phase, tasks: Sequence[Task]) -> None:
    kinds = [Do(task.kind).name.lower() for task in tasks]
    if not _PATTERNS[phase].fullmatch("".join(f"{kind}," for kind in kinds)):
        raise PositionError(
            f"pending: the phase {phase.name.lower()} cannot go on with {', '.join(kinds):.200}; "
            "leave `pending` out to start the turn or the phase afresh"
        )
