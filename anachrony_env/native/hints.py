"""Decorators that tell the compiler how to treat a function. Interpreted, they change nothing."""

from anachrony_env.native.dispatch import F


def fast_math(function: F) -> F:
    """Let a kernel compute in float32, in any order, so that its loops vectorise.

    Its compiled results can differ from the interpreted ones in their last digits.
    """
    vars(function)["fast_math"] = True
    return function


def unrolled(function: F) -> F:
    """Unroll a function's loops, which must have fixed lengths, and inline all that it calls.

    A rule that takes a kind then costs no branch when such a loop calls it for every kind.
    """
    vars(function)["unrolled"] = True
    return function
