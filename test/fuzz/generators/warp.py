"""Kernels with a shared array under warp.

A kernel is phases with barriers between. In a phase either all lanes read anything, or each
changes elements that no other touches, so there is no race however lanes diverge or return.
Near misses read another warp's part, scatter by data or use atomics.
"""

import math

from .dice import Dice

HEAD = """\
#include "kernel.h"
using U = unsigned;
template <class T> __device__ U fetch(const T *p, int at) { return U(p[at]); }
template <class T> struct Row {
  T *cells;
  __device__ explicit Row(T *given) : cells(given) {}
  __device__ U at(int index) const { return U(cells[index]); }
};
#define SYNC() __syncwarp()
"""
BLOCKS = [(32,), (64,), (64,), (96,), (48,), (40,), (32, 2), (16, 4), (8, 3), (4, 4, 3), (12, 4)]


class Kernel:
    def __init__(self, dice: Dice) -> None:
        self.dice, self.pick = dice, dice.pick
        self.block = dice.choice(BLOCKS)
        self.threads = math.prod(self.block)
        self.width = dice.choice([w for w in (4, 8, 16, 16, 32, 32, 32) if self.threads % w == 0])
        self.slots = self.pick(1, 1, 1, 2, 3)
        self.type = self.pick("U", "U", "U", "float", "double", "uint16_t", "uint64_t")
        self.layout = self.pick("rows", "rows", "flat", "pointer", "interleaved")
        self.is_statement = dice.chance(0.2)
        self.is_volatile = dice.chance(0.15)
        self.element = "volatile " * self.is_volatile + self.type
        self.reaches_out = dice.chance(0.06) and not self.is_statement

    def at(self, lane: str, slot: str, group: str = "g") -> str:
        w, slots = self.width, self.slots
        within = lane if slots == 1 else f"({slot}) * {w} + ({lane})"
        if self.layout == "interleaved":
            return f"sh[({group} * {w} + ({lane})) * {slots} + ({slot})]"
        if self.layout == "flat":
            return f"sh[{group} * {w * slots} + ({within})]"
        if self.layout == "rows" or group != "g":
            return f"sh[{group}][{within}]"
        return self.pick(f"own[{within}]", f"(*(own + ({within})))")

    def slot(self) -> str:
        fixed = str(self.dice.randrange(self.slots))
        return self.pick(fixed, fixed, fixed, f"l % {self.slots}")

    def permuted(self, uniform: list[str]) -> str:
        """A lane that differs for each lane."""
        w, by = self.width, self.pick(*uniform, *[str(self.dice.randrange(1, self.width))] * 2)
        return self.pick(
            *["l"] * 6, f"l ^ ({by} % {w})", f"(l + {by}) % {w}", f"{w - 1} - l",
            f"(l * 3 + {by}) & {w - 1}",
        )

    def read(self, uniform: list[str]) -> str:
        w, step = self.width, self.dice.randrange(1, self.width)
        if self.reaches_out and self.dice.chance(0.5):
            return f"U({self.at('l', '0', f'((g + 1) % {self.threads // w})')})"
        lane = self.pick(
            self.permuted(uniform), self.permuted(uniform), f"l ^ {step}", f"(l + {step}) % {w}",
            str(step), "l / 2", f"v % {w}", f"min(l + {step}, {w - 1})", f"l & ~{step}",
        )
        return self.pick(
            *[f"U({self.at(lane, self.slot())})"] * 6,
            f"(l >= {step} ? U({self.at(f'l - {step}', self.slot())}) : 5u)",
            f"(l + {step} < {w} && {self.at(f'l + {step}', self.slot())} > 400)",
            *[f"fetch(own, {lane})", f"Row<{self.element}>(own).at({lane})"]
            * (self.layout == "pointer"),
        )

    def condition(self) -> str:
        step = self.dice.randrange(1, self.width)
        return self.pick(
            f"l < {step}", f"l % 3 != {step % 3}", "v % 3", "v & 4", f"t < {self.threads - step}",
            "g % 2", "blockIdx.x", "in[0] % 2", f"l == {step}",
        )

    def control(self, actions: list[str], depth: int = 0, in_loop: bool = False) -> str:
        """Some of the actions, under control flow on which lanes disagree."""
        kind = self.dice.weighted({
            "act": 5 + 6 * depth, "if": 3, "else": 1, "for": 1, "while": 0.5,
            "jump": 2 * in_loop, "return": 0.4 * (not self.is_statement),
        })
        if kind == "act":
            return self.dice.choice(actions)
        if kind == "jump":
            return f"if ({self.condition()}) {self.pick('break', 'continue')};\n"
        if kind == "return":
            return f"if ({self.condition()}) {{ out[i] = v; return; }}\n"

        def block(is_loop: bool = in_loop) -> str:
            count = self.pick(1, 1, 2)
            return "{\n%s}\n" % "".join(
                self.control(actions, depth + 1, is_loop) for _ in range(count)
            )

        if kind in ("if", "else"):
            return f"if ({self.condition()}) {block()}" + f"else {block()}" * (kind == "else")
        k, trips = self.dice.fresh("k"), self.pick("2", "l % 3", "int(v % 3)", "in[1] & 3")
        if kind == "for":
            return f"for (int {k} = 0, e{k} = {trips}; {k} < e{k}; ++{k}) {block(True)}"
        return f"{{ int {k} = {trips};\nwhile ({k}-- > 0) {block(True)}}}\n"

    def write(self, lane: str) -> str:
        element, value = self.at(lane, self.slot()), f"{self.type}(v % 997)"
        return self.pick(
            *[f"{element} = {value};\n"] * 3, f"{element} += {value};\n", f"v += U({element});\n",
            f"{element} = {element} > 500 ? {value} : {element} + 1;\n",
        )

    def phase(self, uniform: list[str]) -> str:
        whole = self.reaches_out or (self.dice.chance(0.2) and not self.is_statement)
        # The barrier shares a line with a brace, so that neither goes alone.
        start = "{ %s;\n" % ("__syncthreads()" if whole else self.pick("__syncwarp()", "SYNC()"))
        kind = self.dice.weighted({
            "read": 5, "write": 4, "loop": 1.5 * (len(uniform) < 2), "scatter": 0.08,
            "atomic": 0.1 * (self.type == "U" and not self.is_volatile),
            "lockstep": 3 * (self.is_volatile and not self.reaches_out),
        })
        if kind == "loop":
            k = self.dice.fresh("r")
            header = self.pick(
                f"int {k} = 0; {k} < 3; ++{k}", f"int {k} = {self.width // 2}; {k} > 0; {k} /= 2",
                f"int {k} = 0; {k} < (in[2] & 3); ++{k}",
            )
            return f"for ({header}) {{\n{self.phase([*uniform, k])}{self.phase([*uniform, k])}}}\n"
        if kind == "read":
            body = self.control([f"v = v * 3 + {self.read(uniform)};\n" for _ in range(3)])
        elif kind == "write":
            lane = self.permuted(uniform)
            body = self.control([self.write(lane) for _ in range(3)])
        elif kind == "scatter":
            body = self.write(f"(l + (in[3] & 7)) % {self.width}")
        elif kind == "atomic":
            body = f"atomicAdd(&{self.at('l / 2', '0')}, v % 9);\n"
        else:
            half = self.width // 2
            body = f"if (l < {half}) {self.at('l', '0')} += {self.at(f'l + {half // 2}', '0')};\n"
        return f"{start}{body}}}\n"

    def text(self, name: str) -> str:
        groups, length = self.threads // self.width, self.width * self.slots
        is_flat = self.layout in ("flat", "interleaved")
        shape = f"[{groups * length}]" if is_flat else f"[{groups}][{length + self.pick(0, 0, 1)}]"
        element = self.element
        thread = ["threadIdx.x", "threadIdx.y * blockDim.x + threadIdx.x",
                  "threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)"]
        lane = self.pick(f"t % {self.width}", f"t & {self.width - 1}")
        directive = "#pragma culoom warp" + self.pick("", "", "", f" width({self.width})")
        pointer = f"{element} *own = sh[g];" * (self.layout == "pointer")
        layout, self.layout = self.layout, self.layout.replace("pointer", "rows")
        slots = [str(slot) for slot in range(self.slots)]
        fill = " ".join(f"{self.at('l', k)} = {self.type}((v + {k}) % 991);" for k in slots)
        group = f"({groups - 1} - g)" if self.is_statement else "g"
        last = " + ".join(f"U({self.at(f'l ^ 1', k, group)})" for k in slots)
        self.layout = layout
        phases = "".join(self.phase([]) for _ in range(self.dice.randint(1, 4)))
        if self.is_statement:
            fill += f" __syncthreads();\n{directive} array(sh)\n{{"
            phases += "}\n"
        barrier = "__syncthreads" if self.is_statement or self.reaches_out else "__syncwarp"
        return (
            f"__global__ void {name}_kernel(const int *in, int *out) {{\n"
            + f"{directive}\n" * (not self.is_statement)
            + f"__shared__ {element} sh{shape}; const int t = {thread[len(self.block) - 1]}, "
            f"l = {lane}, g = t / {self.width}, i = blockIdx.x * {self.threads} + t; "
            f"U v = in[i] * 37 + t; {fill} {pointer}\n{phases}"
            f"{barrier}(); out[i] = v + {last};\n}}\n"
            f"void {name}() {{ {self.pick(*['const'] * 5, 'volatile')} int x = {self.block[0]}; "
            f"LAUNCH(int, {name}_kernel, dim3({', '.join(['x', *map(str, self.block[1:])])})); }}\n"
        )


def generate(dice: Dice, name: str) -> str:
    return Kernel(dice).text(name)
