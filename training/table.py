"""The base of every table of a configuration file."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from agents.checkpoint import Checkpoint

Share = Annotated[float, Field(ge=0, le=1)]


class Table(BaseModel):
    """The base of every table of a configuration file."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    def derived_defaults(self, steps: int, start: Checkpoint | None) -> dict[str, Any]:
        """The defaults that follow the budget, the weights to fine-tune or the table's other keys.

        A key that can follow one of them is in the result for every run.
        """
        return {}

    def idle_keys(self, is_solo: bool) -> dict[str, str]:
        """The keys that can have no effect in this run, each with the cause.

        A new run is refused if the user changed one. `is_solo` says that all its games are.
        """
        return {}

    @classmethod
    def plain_defaults(cls, *keys: str) -> dict[str, Any]:
        """The defaults that these keys are declared with."""
        return {key: cls.model_fields[key].get_default() for key in keys}
