"""The effect vocabulary in words. A `brief` text is the few words that fit on a tile."""

from anachrony_env.components.fingerprint import effects_of
from anachrony_env.native.record import NONE, Array, labels
from anachrony_env.render.words.terms import GOODS, WORKERS, cost_text, counted, listing, one, title
from anachrony_env.rules.box import Action, Box, Effect, Quota, Script, Use
from anachrony_env.rules.names import Fate
from anachrony_env.rules.vocabulary import (
    MENU_START,
    Bonus,
    Build,
    Count,
    Do,
    Good,
    Menu,
    Perk,
    Reach,
)

# Each entry is the full text, then the brief one. {n} is the amount.
_VERBS = {
    Do.ACTIVATE_WORKERS: ("make all Tired Workers Active", "Tired to Active"),
    Do.CLONE_WORKER: ("gain a Tired Worker of the type placed here", "clone it, Tired"),
    Do.PAY_SUPPLY: ("pay the Water shown at your Morale", "pay Supply"),
    Do.REMOVE_ANOMALY: ("remove an Anomaly", "remove an Anomaly"),
    Do.PLACE_ON_MAIN_BOARD: ("place a Worker on the Main board", "a Main board Action"),
    Do.PLACE_ON_PLAYER_BOARD: ("place a Worker on your own board", "a Player board Action"),
    Do.COPY_ACTION: ("copy the Worker Action of anyone's tile", "copy any tile's Action"),
    Do.CAPITAL_ACTION: ("take a Capital Action, without a hex", "a Capital Action"),
    Do.CONSTRUCT: ("Construct", "Construct"),
    Do.RECRUIT: ("Recruit", "Recruit"),
    Do.RESEARCH: ("Research", "Research"),
    Do.RECRUIT_FROM_CARD: ("gain a Worker of a type on this Era's Recruit card", "1 Worker"),
    Do.FOCUS: ("time travel with range {n}", "range {n}"),
    Do.FOCUS_FOR_WATER: ("pay X Water to time travel with range X", "X Water -> range X"),
    Do.FOCUS_FOR_RESOURCES: (
        "pay X T/U/G to time travel with range X and gain X VP",
        "X T/U/G -> range X, X VP",
    ),
    Do.RETRIEVE_WARP: ("take back {n} of your Warp tiles for free", "take back {n} Warp"),
    Do.DRAW_RESOURCE: ("gain {n} random T/U/G", "{n} random T/U/G"),
    Do.ADVENTURE: ("go on an Adventure", "an Adventure"),
    Do.KEEP_BENEFIT: ("keep this card's lasting benefit", "its benefit"),
    Do.UPGRADE_POWER: ("move a Resource to a Power slot", "upgrade Power"),
    Do.UPGRADE_SENSOR: ("move a Breakthrough to a Sensor slot", "upgrade a Sensor"),
    Do.MOVE_TRACKER: ("move your side's Doomsday tracker", "move a tracker"),
}
_BONUSES = {
    Bonus.DISCOUNT: ("for {n} T/U/G less", "-{n} T/U/G"),
    Bonus.NEUTRONIUM_DISCOUNT: ("for {n} Neutronium less", "-{n} Neutronium"),
    Bonus.SPOT_VP: ("with {n} VP times the number of the building's spot", "{n} VP per column"),
    Bonus.SUPERPROJECT_VP: ("with {n} VP for a Superproject", "{n} VP if Superproject"),
    Bonus.SUPERPROJECT_ONLY: ("a Superproject", "a Superproject"),
    Bonus.EXTRA_BONUS: ("with the bonus {n} more time", "+{n} bonus"),
    Bonus.SET_DIE: ("with both dice set", "both dice set"),
}
_PERKS = {
    Perk.RANGE: ("Power Plants reach {n} further", "range +{n}"),
    Perk.PARADOX_LIMIT: ("an Anomaly takes {n} more Paradox", "Paradox limit +{n}"),
    Perk.ANOMALY_VP: ("each Anomaly costs {n} VP less", "+{n} VP per Anomaly"),
    Perk.SUPPLY_RELIEF: ("Supply costs half, rounded up; two such make it free", "half Supply"),
    Perk.BUY_DIE: ("pay {n} Water to set both Research dice", "{n} Water -> set both dice"),
    Perk.CONSTRUCT_DISCOUNT: ("Construct costs {n} T/U/G less", "Construct -{n} T/U/G"),
    Perk.TIME_TRAVEL_VP: ("each Time Travel step scores {n} VP more", "+{n} VP per travel"),
    Perk.SUPERPROJECT_VP: ("each Superproject scores {n} VP more", "+{n} VP per Superproject"),
    Perk.WATER_DISCOUNT: ("a turn's first Water payment is {n} less", "-{n} Water a turn"),
    Perk.RESCUE_PODS: ("Evacuate without meeting the condition", "Evacuate unconditionally"),
    Perk.ENDORPHINS: ("low Morale costs neither VP nor Workers", "no Morale penalties"),
    Perk.EXTRA_MINING: ("Mine gives {n} T/U/G more", "Mine +{n} T/U/G"),
    Perk.SCIENTISTS_AS_GENIUSES: ("placed Scientists count as Geniuses", "Scientist as Genius"),
    Perk.HARDENED_EXOSUITS: ("the Impact destroys no Exosuit slot", "keeps all Exosuit slots"),
    Perk.HYDROCORES: (
        "while powering up, swap {water} Water for 1 Energy Core or the reverse, at will",
        "swap {water} Water and 1 Energy Core",
    ),
    Perk.MOTIVATED_SCIENTISTS: (
        "Scientists on Power Plants, Factories and Labs stay Motivated",
        "Motivated Scientists",
    ),
    Perk.GIVE_UP_BUILDING: ("give up a building in place of an Anomaly", "building for Anomaly"),
    Perk.SUPERPROJECTS_ANYWHERE: ("Superprojects fit any two free spots", "Superprojects anywhere"),
    Perk.ANOMALIES_ANYWHERE: ("Anomalies fit any free spot", "Anomalies anywhere"),
    Perk.TOP_MORALE_VP: ("ending on top Morale scores {n} VP more", "+{n} VP at top Morale"),
    Perk.SPARE_CONDITION: (
        "one missed Endgame Condition scores {n} VP, or one Solo Objective its top level",
        "{n} VP for a miss",
    ),
    Perk.PURIFY_WATER: ("Purify Water gives {n} Water more", "Purify +{n} Water"),
    Perk.POWER: ("Exosuit Power is {n} higher", "Power +{n}"),
}
_COUNTED = {
    Count.GENIUSES: "Genius",
    Count.FACTORIES: "Factory",
    Count.ANOMALIES: "Anomaly",
    Count.MORALE: "Morale step",
    Count.OCCUPIED_SPOTS: "occupied spot",
    Count.BUILDINGS: "building",
    Count.TIME_TRAVELS: "Time Travel step",
    Count.TIME_TRAVEL_RANGE: "Time Travel range",
    Count.UNUSED_WARP_TILES: "unused Warp tile",
    Count.POWERED_EXOSUITS: "powered Exosuit",
    Count.CIRCLES: "circle",
    Count.TRIANGLES: "triangle",
    Count.SQUARES: "square",
    Count.BUILDINGS_OF_ONE_TYPE: "building of one type",
}
_FATES = {
    Fate.MOTIVATED: ("it stays Motivated", "Motivated"),
    Fate.DIES: ("it dies at Clean Up", "dies"),
    Fate.SPENT: ("it is lost at once", "lost"),
}


def quota_text(quota: Quota) -> str:
    kind = Count(quota.count)
    noun = _COUNTED.get(kind) or title(kind.name).removesuffix("s").replace("Icon", "Breakthrough")
    if kind == Count.MORALE_VP:
        return f"Morale worth {quota.amount} VP or more"
    if kind == Count.TIME_TRAVEL_RANGE:
        return f"{quota.amount} {noun}"
    return counted(quota.amount, noun)


def quotas_text(quotas: Array[Quota]) -> str:
    return listing(quota_text(quota) for quota in quotas if quota.count != NONE)


def _bonus_text(bonus: int, amount: int, brief: bool = False) -> str:
    return "" if bonus == NONE else _BONUSES[Bonus(bonus)][brief].format(n=amount)


def deal_text(box: Box, deal: int, brief: bool = False, depth: int = 0) -> str:
    printed = box.deals[deal]
    return _priced(
        cost_text(printed.cost, ""), script_text(box, printed.script, brief, depth), brief
    )


def _priced(cost: str, result: str, brief: bool) -> str:
    if not cost:
        return result
    if brief:
        return f"{cost} -> {result}" if result else cost
    return f"pay {cost}: {result}" if result else f"pay {cost}"


def effect_text(box: Box, effect: Effect, brief: bool = False, depth: int = 0) -> str:
    """One effect, without its "may". `depth` counts the menus that it is nested in."""
    verb, amount, what = Do(effect.kind), effect.amount, effect.what
    if verb in (Do.GAIN, Do.LOSE):
        signs = ("gain ", "") if verb == Do.GAIN else ("lose ", "-")
        powered = what == Good.EXOSUIT and not brief
        return signs[brief] + counted(amount, "powered " * powered + GOODS[what])
    if verb == Do.CHOOSE:
        if what == Menu.TRADE or depth > 1:
            return "trade with the Nomads" if what == Menu.TRADE else "choose a deal"
        deals = range(MENU_START[what], MENU_START[what + 1])
        text = " or ".join(deal_text(box, deal, brief, depth + 1) for deal in deals)
        return text + (f" ({amount} times)" if amount > 1 else "")
    if verb == Do.BUILD_FREE:
        kind = "building" if what == Build.BUILDING else title(labels(Build)[what])
        return f"build {one(kind)} for free"
    text = _VERBS.get(verb, (verb.name.lower().replace("_", " "),) * 2)[brief].format(n=amount)
    if verb in (Do.CONSTRUCT, Do.RECRUIT, Do.RESEARCH):
        return f"{text} {_bonus_text(what, amount, brief)}".rstrip()
    if verb == Do.FOCUS and what != NONE and not brief:
        return text + (", which Labs do not extend" if what == Reach.UNAIDED else ", no nearer")
    return text


def script_text(box: Box, script: Script, brief: bool = False, depth: int = 0) -> str:
    text, previous = "", NONE
    for effect in effects_of(script):
        if text:
            # "Then" shows where a list of alternatives starts or ends.
            text += ", then " if Do.CHOOSE in (previous, effect.kind) else ", "
        # Any reward may be declined, so "may" is said only where it marks a real choice.
        if effect.optional and not brief and effect.kind not in (Do.GAIN, Do.KEEP_BENEFIT):
            text += "may "
        text, previous = text + effect_text(box, effect, brief, depth), effect.kind
    return text


def outcome_text(box: Box, action: Action, brief: bool = False) -> str:
    """What an Action costs and gives."""
    return _priced(cost_text(action.cost, ""), script_text(box, action.script, brief), brief)


def action_text(box: Box, action: Action, brief: bool = False) -> str:
    """Who takes an Action, and what follows. Empty if the card has none."""
    if action.use == Use.NEVER:
        return ""
    outcome = outcome_text(box, action, brief)
    if action.use == Use.FREE:
        return f"Free: {outcome}" if brief else f"Free Action: {outcome}"
    who = "Worker" if action.needs == NONE else WORKERS[action.needs]
    fate = _FATES[Fate(action.fate)][brief] if action.fate != Fate.TIRED else ""
    if not fate and action.motivates != NONE and not brief:
        fate = f"{one(WORKERS[action.motivates])} stays Motivated"
    if brief:
        return f"{who}{f' {fate}' * bool(fate)}: {outcome}"
    return f"Place {one(who)}{f' ({fate})' * bool(fate)}: {outcome}"


def perk_texts(box: Box, perks: Array[int], brief: bool = False) -> list[str]:
    texts = []
    for perk, amount in enumerate(perks):
        if amount > 1 and perk == Perk.SUPPLY_RELIEF:
            texts.append("Supply is free")
        elif amount:
            texts.append(_PERKS[Perk(perk)][brief].format(n=amount, water=box.main.hydrocore_water))
    return texts
