"""Lets several commands share a group of options, declared once as a dataclass."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Any, TypeAlias

Command: TypeAlias = Callable[..., None]


def with_groups(without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Show Typer a dataclass parameter as one option a field, except the fields in `without`."""

    def decorate(command: Command) -> Command:
        shown: list[inspect.Parameter] = []
        groups: dict[str, tuple[Any, list[str]]] = {}
        for name, parameter in inspect.signature(command).parameters.items():
            group = parameter.annotation
            if isinstance(group, type) and is_dataclass(group):
                fields = inspect.signature(group).parameters
                groups[name] = group, [field for field in fields if field not in without]
                shown += (fields[field] for field in groups[name][1])
            else:
                shown.append(parameter)

        @wraps(command)
        def flat(**given: Any) -> None:
            built = {
                name: group(**{field: given.pop(field) for field in fields})
                for name, (group, fields) in groups.items()
            }
            command(**given, **built)

        keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in shown]
        vars(flat)["__signature__"] = inspect.Signature(keywords)
        flat.__annotations__ = {parameter.name: parameter.annotation for parameter in shown}
        return flat

    return decorate
