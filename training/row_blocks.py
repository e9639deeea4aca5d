"""The rows of a float matrix in pieces, for the compiled loops of every learner."""

from anachrony_env.native.record import Array, Int8s, Record, array, overlay, real, size_of

BLOCK = 64
"""Every wide layer's width is a multiple of this."""


class RowBlock(Record):
    """A piece of a matrix's row, of a fixed length so that its loops vectorise."""

    values: Array[float] = array(BLOCK, real())


BLOCK_BYTES = size_of(RowBlock)


def block_at(matrix: Int8s, place: int) -> RowBlock:
    return overlay(RowBlock, matrix, place * BLOCK_BYTES)
