"""The types of the keys that every learner of a policy has."""

from typing import Annotated

from pydantic import Field

from training.row_blocks import BLOCK

Weight = Annotated[float, Field(ge=0, le=100)]
Device = Annotated[str, Field(pattern=r"^(auto|cpu|cuda(:\d{1,2})?)$")]
Layers = Annotated[
    list[Annotated[int, Field(ge=BLOCK, le=4096, multiple_of=BLOCK)]],
    Field(min_length=1, max_length=8),
]
