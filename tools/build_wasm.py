"""Compile the kernel to WebAssembly for `ers web`. It needs `wasm-ld`, from LLVM's `lld`.

Numba has no such target, but the kernel allocates nothing and calls only `log` and `cos`. So its
LLVM code can be given another target and compiled again. `tests/web` holds that to the native code.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SCRATCH = tempfile.TemporaryDirectory()
# Numba reads these as it is imported. Code that it optimises for this machine assumes 64-bit
# pointers, and code from its cache cannot be inspected.
os.environ.update(NUMBA_OPT="0", NUMBA_CPU_NAME="generic", NUMBA_CACHE_DIR=SCRATCH.name)

import llvmlite.binding as llvm  # noqa: E402
import numpy as np  # noqa: E402

from ers_env import Options  # noqa: E402
from ers_env.engine.lineup import Lineup  # noqa: E402
from ers_env.engine.tables import Tables  # noqa: E402
from ers_env.files import write_whole  # noqa: E402
from ers_env.kernel import entry  # noqa: E402
from ers_training.web import wasm  # noqa: E402

TRIPLE = "wasm32-unknown-unknown"


def compile_natively() -> None:
    """Call each export as the engine does, on a table with late sight, which has every array."""
    lineup = Lineup(Tables(1, Options(sight_ms=100)), ["reflex"] * 4)
    lineup.deal(np.zeros(1, np.int64))
    lineup.advance(1)
    lineup.tables.observe(np.zeros(1, np.int64), "known")
    entry.draw_uniforms(np.zeros(1, np.uint64), np.zeros(1))


def retarget(name: str, machine: llvm.TargetMachine) -> llvm.ModuleRef:
    """Return an export's LLVM code for WebAssembly, with its other symbols made private."""
    function = getattr(entry, name)
    ((signature, compiled),) = function.overloads.items()
    code = function.inspect_llvm(signature).replace(compiled.fndesc.mangled_name, name)
    module = llvm.parse_assembly(re.sub(r"^target .*", "", code, flags=re.MULTILINE))
    module.triple, module.data_layout = TRIPLE, str(machine.target_data)
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != name:
            symbol.linkage = "internal"
    return module


def emit_object() -> bytes:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    # With bulk memory, copying a table is one instruction, and needs no C library.
    processor = {"cpu": "mvp", "features": "+bulk-memory", "codemodel": "default"}
    machine = llvm.Target.from_triple(TRIPLE).create_target_machine(**processor)
    module, *others = (retarget(name, machine) for name in wasm.EXPORTS)
    for other in others:
        module.link_in(other)
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    builder.getModulePassManager().run(module, builder)
    return machine.emit_object(module)


def link(linker: str, code: bytes) -> bytes:
    source, linked = Path(SCRATCH.name, "kernel.o"), Path(SCRATCH.name, "kernel.wasm")
    source.write_bytes(code)
    exports = [f"--export={name}" for name in (*wasm.EXPORTS, "__heap_base")]
    flags = ["--no-entry", "--allow-undefined", "--strip-all", *exports]
    subprocess.run([linker, *flags, source, "-o", linked], check=True)
    return linked.read_bytes()


def custom_section(name: str, content: bytes) -> bytes:
    body = bytes([len(name)]) + name.encode() + content
    size = [len(body) >> shift & 0x7F | 0x80 * (shift < 28) for shift in range(0, 35, 7)]  # LEB128
    return bytes([0, *size]) + body


def main() -> None:
    linker = shutil.which("wasm-ld") or sys.exit("wasm-ld is missing: install LLVM's lld")
    with SCRATCH:
        compile_natively()
        module = link(linker, emit_object())
    facts = json.dumps(wasm.facts() | {"stamp": wasm.stamp()}, separators=(",", ":"))
    write_whole(wasm.MODULE, module + custom_section("facts", facts.encode()))
    print(f"Wrote {wasm.MODULE}: {wasm.MODULE.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
