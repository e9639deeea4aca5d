"""Numba's type inference and lowering, extended with operations that carry their own overload."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from llvmlite import ir
from numba.core import callconv, cgutils, cpu, errors, funcdesc, lowering, typeinfer, types
from numba.core.registry import cpu_target

from anachrony_env.native.compiler.arithmetic import intrinsic
from anachrony_env.native.compiler.calls import signature_of
from anachrony_env.native.compiler.frontend import real_type, translate
from anachrony_env.native.compiler.subset import is_fast_math, is_unrolled
from anachrony_env.native.compiler.types import NOTHING, Operation, type_of_constant

STATUS = callconv.errcode_t
_UNLIKELY = [1, 1 << 20]


def lower_function(program: Any, function: Any) -> None:
    """Add the body of one function to the program's module."""
    code, signature = translate(function), signature_of(function)
    inference = _Inference(program.context.typing_context, code, real_type(function))
    for index, (name, kind) in enumerate(zip(code.arg_names, signature.args, strict=True)):
        inference.seed_argument(name, index, kind)
    inference.seed_return(signature.return_type)
    inference.build_constraint()
    inference.propagate()
    typemap, _, calltypes = inference.unify()
    description = funcdesc.PythonFunctionDescriptor.from_specialized_function(
        code,
        typemap,
        signature.return_type,
        calltypes,
        mangler=lambda *_, **__: program.declare(function).name,
        inline=False,
        noalias=False,
        abi_tags=(),
    )
    _Lowering(program, function, description, code).lower_normal_function(description)


class _Convention(callconv.MinimalCallConv):  # type: ignore[misc]
    """Each function returns a status, which is zero or the number of an error, and its result."""

    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self._exits: dict[Any, list[Any]] = {}

    def get_function_type(self, result: Any, parameters: Any) -> Any:
        pair = ir.LiteralStructType([STATUS, self.get_return_type(result).pointee])
        return ir.FunctionType(pair, self._get_arg_packer(parameters).argument_types)

    def decorate_function(self, *_: Any, **__: Any) -> None:
        """`Program.declare` has done this."""

    def get_arguments(self, function: Any) -> Any:
        return function.args

    def call_function(self, build: Any, callee: Any, result: Any, kinds: Any, values: Any) -> Any:
        pair = build.call(callee, self._get_arg_packer(kinds).as_arguments(build, values))
        value = self.context.get_returned_value(build, result, build.extract_value(pair, 1))
        return build.extract_value(pair, 0), value

    def return_value(self, build: Any, value: Any) -> None:
        self._leave(build, STATUS(0), value)

    def return_user_exc(self, builder: Any, exc: Any, exc_args: Any = None, **_: Any) -> None:
        self._return_errcode_raw(builder, STATUS(self.context.program.error_number(exc, exc_args)))

    def _return_errcode_raw(self, build: Any, status: Any) -> None:
        self._leave(build, status, build.function.ftype.return_type.elements[1](ir.Undefined))

    def _leave(self, build: Any, *values: Any) -> None:
        """All exits share a block, as LLVM cannot see through a choice between whole pairs."""
        function = build.function
        if function not in self._exits:
            last = ir.IRBuilder(function.append_basic_block())
            self._exits[function] = parts = [last.phi(value.type) for value in values]
            last.ret(cgutils.make_anonymous_struct(last, parts))
        for part, value in zip(self._exits[function], values, strict=True):
            part.add_incoming(value, build.block)
        build.branch(part.parent)


class Context(cpu.CPUContext):  # type: ignore[misc]
    """Numba's CPU target, without its runtime."""

    enable_nrt = False

    def __init__(self, program: Any) -> None:
        self.program = program
        super().__init__(cpu_target.typing_context)
        self.refresh()
        # Numba asks for each variable, and LLVM parses a whole module for each answer.
        self.get_abi_sizeof = cache(super().get_abi_sizeof)

    @cached_property
    def call_conv(self) -> Any:
        return _Convention(self)

    def add_linking_libs(self, libs: Any) -> None:
        if libs:
            raise errors.TypingError("this needs a part of Numba's runtime")


@dataclass
class _Constraint:
    target: str
    operation: Any
    loc: Any

    def __call__(self, inference: Any) -> None:
        variables = [inference.typevars[operand.name] for operand in self.operation.operands]
        if all(variable.defined for variable in variables):
            operation = self.operation.overload(*(variable.getone() for variable in variables))
            inference.add_type(self.target, operation.result, loc=self.loc)


class _Inference(typeinfer.TypeInferer):  # type: ignore[misc]
    def __init__(self, context: Any, code: Any, real: Any) -> None:
        super().__init__(context, code, errors.WarningsFixer(errors.NumbaWarning))
        self.real = real

    def typeof_const(self, inst: Any, target: Any, const: Any) -> None:
        try:
            self.add_type(target.name, type_of_constant(const, self.real), loc=inst.loc)
        except errors.TypingError as error:
            raise errors.TypingError(error.msg, loc=inst.loc) from None

    def typeof_expr(self, inst: Any, target: Any, expr: Any) -> None:
        if expr.op == "operation":
            self.constraints.append(_Constraint(target.name, expr, inst.loc))
        else:
            super().typeof_expr(inst, target, expr)


class _Lowering(lowering.Lower):  # type: ignore[misc]
    def __init__(self, program: Any, function: Any, description: Any, code: Any) -> None:
        self.program, self.source = program, function
        self.fast_math = is_fast_math(function)
        self.float_flags = ("reassoc", "contract", "nsz", "arcp") if self.fast_math else ()
        super().__init__(program.context, program, description, code)

    def lower_block(self, block: Any) -> None:
        # Numba's own version prints every statement to a string, which is slow.
        self.pre_block(block)
        if is_unrolled(self.source):
            self._mark_for_unrolling(block)
        for statement in block.body:
            self.loc = statement.loc
            try:
                self.lower_inst(statement)
            except (errors.NumbaError, NotImplementedError) as error:
                raise errors.TypingError(str(error), loc=self.loc) from error

    def _mark_for_unrolling(self, start: Any) -> None:
        """If a loop starts at this block, have every jump back to it pass one marked branch."""
        label = next(label for label, block in self.blocks.items() if block is start)
        later = (block for other, block in self.blocks.items() if other >= label)
        if not any(label in block.terminator.get_targets() for block in later):
            return
        header, self.blkmap[label] = self.blkmap[label], self.builder.append_basic_block()
        with self.builder.goto_block(self.blkmap[label]):
            # LLVM would remove an empty block, and then take each `continue` for an inner loop.
            intrinsic(self, "llvm.sideeffect", ir.VoidType())
            hint = self.program.unrolling_hint(f"{self.function.name}.{label}")
            self.builder.branch(header).set_metadata("llvm.loop", hint)

    def lower_assign(self, ty: Any, inst: Any) -> Any:
        value = inst.value
        if isinstance(value, lowering.ir.Const):
            kind = type_of_constant(value.value, real_type(self.source))
            return self.convert(self.constant(value.value, kind), kind, ty)
        if isinstance(value, lowering.ir.Expr) and value.op == "operation":
            kinds = [self.typeof(operand.name) for operand in value.operands]
            values = [self.loadvar(operand.name) for operand in value.operands]
            operation = value.overload(*kinds)
            return self.convert(self.run(operation, kinds, values), operation.result, ty)
        return super().lower_assign(ty, inst)

    def run(self, operation: Operation, kinds: Sequence[Any], values: Sequence[Any]) -> Any:
        return operation.emit(self, *map(self.convert, values, kinds, operation.operands))

    def convert(self, value: Any, source: Any, target: Any) -> Any:
        if target == NOTHING:
            return self.context.get_dummy_value()
        return self.context.cast(self.builder, value, source, target)

    def constant(self, value: Any, kind: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            return self.context.make_tuple(self.builder, kind, [*map(self.constant, value, kind)])
        if kind == NOTHING:
            return self.context.get_dummy_value()
        number = float(value) if isinstance(kind, types.Float) else int(value)
        return self.context.get_value_type(kind)(number)

    def fail_if(self, condition: Any, error: type[Exception], text: str) -> None:
        place = f"{self.source.__name__} ({Path(self.loc.filename).name}, line {self.loc.line})"
        self._return_if(condition, STATUS(self.program.error_number(error, [f"{text} in {place}"])))

    def propagate(self, status: Any) -> None:
        self._return_if(cgutils.is_not_null(self.builder, status), status)

    def _return_if(self, condition: Any, status: Any) -> None:
        failed, passed = self.builder.append_basic_block(), self.builder.append_basic_block()
        self.builder.cbranch(condition, failed, passed).set_weights(_UNLIKELY)
        self.builder.position_at_end(failed)
        self.call_conv._return_errcode_raw(self.builder, status)
        self.builder.position_at_end(passed)
