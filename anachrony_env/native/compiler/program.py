"""Lowers every function that some entries reach into one module, and optimises it once."""

import re
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import compiler, errors, targetconfig
from numba.core.compiler_lock import global_compiler_lock

from anachrony_env.native.compiler.cache import ObjectCode
from anachrony_env.native.compiler.calls import signature_of
from anachrony_env.native.compiler.linker import target_machine
from anachrony_env.native.compiler.lowering import Context, lower_function
from anachrony_env.native.compiler.parameters import describe_parameters
from anachrony_env.native.compiler.subset import CompileError, is_unrolled
from anachrony_env.native.compiler.types import ADDRESS, BYTE
from anachrony_env.native.compiler.wrapper import add_wrapper

INT32 = ir.IntType(32)


class Program:
    """One LLVM module in the making, with the functions that it still lacks."""

    def __init__(self, exports: Mapping[Any, str], imports: Mapping[Any, str]) -> None:
        self.module = ir.Module()
        self.module.triple = llvm.get_process_triple()
        self.module.data_layout = str(target_machine().target_data)
        # The loader reserves room only for the addresses that calls read from a table.
        self.module.add_named_metadata("llvm.module.flags", [INT32(7), "RtLibUseGOT", INT32(1)])
        self.errors: dict[int, list[Any]] = {}
        self._exports, self._imports = exports, imports
        self._declared: dict[Any, Any] = {}
        self._constants: dict[bytes, Any] = {}
        self._pending: list[Any] = []
        self.context = Context(self)

    def create_ir_module(self, name: str) -> Any:
        """Numba asks its library for a module for each function. All get the same one."""
        return self.module

    def declare(self, function: Any) -> Any:
        if function not in self._declared:
            signature = signature_of(function)
            kind = self.context.call_conv.get_function_type(signature.return_type, signature.args)
            symbol = self._exports.get(function) or self._imports.get(function)
            name = symbol or f"{function.__name__}.{len(self._declared)}"
            declared = self._declared[function] = ir.Function(self.module, kind, name)
            declared.attributes.add("nounwind")
            describe_parameters(declared, function)
            if symbol is None:
                declared.linkage = "internal"
            if symbol is None or function in self._exports:
                self._pending.append(function)
        return self._declared[function]

    def constant(self, data: bytes) -> Any:
        """The address of some read-only bytes."""
        if data not in self._constants:
            kind = ir.ArrayType(BYTE, len(data))
            variable = ir.GlobalVariable(self.module, kind, f"constant.{len(self._constants)}")
            variable.initializer = kind(bytearray(data))
            variable.linkage, variable.global_constant, variable.align = "private", True, 16
            self._constants[data] = variable.bitcast(ADDRESS)
        return self._constants[data]

    def unrolling_hint(self, loop: str) -> Any:
        """What tells LLVM to unroll a loop fully. LLVM wants its first item to be itself."""
        hint = self.module.add_metadata([loop])
        hint.operands = (hint, self.module.add_metadata(["llvm.loop.unroll.full"]))
        return hint

    def error_number(self, error: type[Exception], arguments: Sequence[str] | None) -> int:
        """A status for an error. It is a checksum, so that all units agree on it."""
        description = [error.__module__, error.__qualname__, list(arguments or ())]
        number = zlib.crc32(repr(description).encode()) >> 1 or 1
        while self.errors.setdefault(number, description) != description:
            number += 1
        return number

    def lower(self) -> None:
        for function in self._exports:
            add_wrapper(self.declare(function), function)
        while self._pending:
            function = self._pending.pop()
            try:
                lower_function(self, function)
            except (errors.NumbaError, errors.UnsupportedBytecodeError) as error:
                line = getattr(getattr(error, "loc", None), "line", None)
                raise CompileError(function, _first_paragraph(error), line) from None
        for function in filter(is_unrolled, self._declared):
            _inline(self._declared[function])


def _inline(function: Any) -> None:
    """Have a function, and all that it calls, inlined wherever it is called."""
    if function.linkage == "internal" and "alwaysinline" not in function.attributes:
        function.attributes.add("alwaysinline")
        for block in function.blocks:
            for instruction in block.instructions:
                if isinstance(instruction, ir.CallInstr):
                    _inline(instruction.callee)


def _first_paragraph(error: Exception) -> str:
    return re.sub(r"\x1b\[[\d;]*m", "", str(error)).strip().split("\n\n")[0]


def optimised(exports: Mapping[Any, str], imports: Mapping[Any, str]) -> tuple[Any, Program]:
    """The optimised LLVM module, whose text shows what became of a function."""
    with global_compiler_lock, targetconfig.ConfigStack().enter(compiler.Flags()):
        program = Program(exports, imports)
        program.lower()
        for function in program.module.functions:
            if function.is_declaration and not function.name.startswith("llvm."):
                function.attributes.add("nonlazybind")
        module = llvm.parse_assembly(str(program.module), llvm.create_context())
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.slp_vectorization = True
    passes = llvm.create_pass_builder(target_machine(), tuning)
    passes.getModulePassManager().run(module, passes)
    return module, program


def compile_unit(exports: Mapping[Any, str], imports: Mapping[Any, str]) -> ObjectCode:
    """Compile `exports` under the given symbols. Functions in `imports` are called by theirs."""
    module, program = optimised(exports, imports)
    return ObjectCode(target_machine().emit_object(module), program.errors)
