"""Reads kernels' registers, spills and loops from their sm_90 machine code, with cuobjdump."""

import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

# The first pattern that matches an opcode gives its kind.
KINDS = {
    "tensor": r"[HID]MMA",
    "float": r"F[A-Z]|H[A-Z]+2|D(ADD|MUL|FMA)|MUFU",
    "global": r"LDG(STS)?\b|STG|ATOMG|REDG?\b|(LD|ST)\b",
    "shared": r"LDS|STS|ATOMS",
    "local": r"LDL|STL",
    "warp": r"SHFL|VOTE|MATCH|REDUX|BAR",
    "other": r"",
}
INSTRUCTION = re.compile(r"^\s+/\*([0-9a-f]+)\*/\s+(@\S+\s+)?([A-Z][\w.]*)([^;]*);", re.MULTILINE)


@dataclass
class Instruction:
    address: int
    opcode: str
    operands: str
    is_conditional: bool

    @property
    def kind(self) -> str:
        return next(kind for kind, pattern in KINDS.items() if re.match(pattern, self.opcode))

    @property
    def loaded_bits(self) -> int:
        """What one thread asks of global memory."""
        if not re.match(r"LD(G|GSTS)?\b", self.opcode):
            return 0
        width = re.search(r"\.[US]?(8|16|64|128)\b", self.opcode)
        return int(width[1]) if width else 32


@dataclass
class Kernel:
    registers: int
    code: list[Instruction]

    def spills(self) -> int:
        """The loads and stores of local memory, where spills and indexed arrays live."""
        return mix(self.code)["local"]

    def occupancy(self, threads: int, shared_bytes: int) -> float:
        """The share of an H100 multiprocessor's 64 warps that can be resident."""
        warps = rounded_up(threads, 32) // 32
        # Each of the four schedulers has 16,384 registers. The driver keeps 1 KB for each block.
        by_registers = 16384 // rounded_up(32 * self.registers, 256) * 4 // warps
        by_memory = 228 * 1024 // rounded_up(shared_bytes + 1024, 128)
        return min(32, 64 // warps, by_registers, by_memory) * warps / 64

    def loops(self) -> list[list[Instruction]]:
        """The instructions that each conditional branch jumps back over, less inner loops'."""
        spans = {
            int(target[0], 16): each.address
            for each in self.code
            if each.opcode.startswith("BRA")
            and (target := re.search(r"0x[0-9a-f]+$", each.operands.strip()))
            and int(target[0], 16) < each.address
            and each.is_conditional
        }

        def own(first: int, last: int) -> list[Instruction]:
            inner = [(low, high) for low, high in spans.items() if first < low and high <= last]
            return [
                each
                for each in self.code
                if first <= each.address <= last
                and not any(low <= each.address <= high for low, high in inner)
            ]

        return [own(first, last) for first, last in [*spans.items(), (-1, self.code[-1].address)]]

    def hot_loop(self) -> list[Instruction]:
        """A guess: the most arithmetic on tiles, or else the most vectors for each instruction.

        What stands outside all loops competes too, since a kernel may have none that matters.
        """

        def heat(loop: list[Instruction]) -> tuple[int, float, float]:
            kinds = mix(loop)
            on_tiles = kinds["shared"] > 0 and 2 * kinds["float"] > len(loop)
            vectors = sum(each.loaded_bits == 128 for each in loop)
            loaded = sum(each.loaded_bits for each in loop)
            products = 32 * kinds["tensor"] + on_tiles * kinds["float"]
            return products, vectors / len(loop), loaded**2 / len(loop)

        return max(self.loops(), key=heat)


def rounded_up(number: int, unit: int) -> int:
    return -(-number // unit) * unit


def mix(code: list[Instruction]) -> Counter[str]:
    return Counter(each.kind for each in code)


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def read_kernels(program: Path, wanted: set[str]) -> dict[str, Kernel]:
    """Those of the kernels with the wanted mangled names that the program has machine code for."""
    usage = output_of("cuobjdump", "--dump-resource-usage", program)
    registers = dict(re.findall(r"Function (\S+):\s+REG:(\d+)", usage))
    names = wanted & registers.keys()
    listing = output_of("cuobjdump", "--dump-sass", "--function", ",".join(names), program)
    kernels = {}
    for name, text in re.findall(r"Function : (\S+)(.*?)\.{10}", listing, re.DOTALL):
        code = [
            Instruction(int(address, 16), opcode, operands, bool(guard) or "P" in operands)
            for address, guard, opcode, operands in INSTRUCTION.findall(text)
            if opcode != "NOP"
        ]
        kernels[name] = Kernel(int(registers[name]), code)
    return kernels
