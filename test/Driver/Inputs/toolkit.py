"""Prints a call of each device function that a preprocessed CUDA file declares."""

import re
import sys
from collections.abc import Iterator

ATTRIBUTE = r"__attribute__\s*\(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\)"
DECLARATION = r"(?<=[;{}])([^;{}()]*@device[^;{}()]*?)\b(\w+)\s*\(([^(){};]*)\)"
# What is behind the documented functions, members, and a type that the device doesn't have.
NOT_PUBLIC = r"^(_U|__nv|__cuda|__assert|__f\dAtomic|__u128|dim3|operator)|_impl\(|long double"
TYPE_END = r"[*&]$|\b(int|float|double|long|char|short|unsigned|size_t)$"


def toolkit_text(lines: Iterator[str], toolkit: str) -> str:
    kept, path = [], ""
    for line in lines:
        if marker := re.match(r'# \d+ "(.*?)"', line):
            path = marker[1]
        elif path.startswith(toolkit) and not line.startswith("#"):
            kept.append(line)
    text = re.sub(r"__attribute__\(\((device|host)\)\)", r"@\1", "".join(kept))
    return re.sub(ATTRIBUTE, "", text)


def type_of(parameter: str) -> str:
    words = " ".join(parameter.partition("=")[0].split())
    is_unnamed = re.search(TYPE_END, words) or re.fullmatch(r"\w+", words)
    return words if is_unnamed else re.sub(r"\w+$", "", words)


def calls(text: str) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    for head, name, parameters in re.findall(DECLARATION, text):
        if "template" in head or "operator" in head or re.search(NOT_PUBLIC, f"{name}({parameters}"):
            continue
        types = [type_of(each) for each in parameters.split(",")]
        for side in ["__device__"] + ["__host__"] * ("@host" in head):
            yield side, name, tuple(each for each in types if each not in ("", "void", "..."))


with open(sys.argv[1]) as source:
    found = sorted(set(calls(toolkit_text(source, sys.argv[2]))))
for number, (side, name, types) in enumerate(found):
    declared = ", ".join(f"{each} a{index}" for index, each in enumerate(types))
    passed = ", ".join(f"a{index}" for index in range(len(types)))
    print(f"{side} void call{number}({declared}) {{ {name}({passed}); }}")
