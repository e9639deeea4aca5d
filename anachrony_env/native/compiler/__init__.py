"""Turns the functions of a unit into machine code, caches it, and loads it.

`frontend` rewrites a function's bytecode into operations from `arithmetic`, `memory`, `calls` and
`concurrency`. `lowering` types them and emits LLVM, `program` joins the functions into one object
file, `cache` stores it under a `fingerprint`, and `linker` loads it. A cached unit loads without
Numba. `child` has a unit compiled by another process, which runs `child_main`.
"""
