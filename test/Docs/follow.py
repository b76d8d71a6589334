"""Follows a tutorial in the current directory, and checks the output that it shows.

usage: follow.py MARKDOWN [RUNNER]

A `diff` block edits the file that its first line names. In a `console` block, a line that starts
with `$` is run, and the lines below are its output, where `...` stands for any text. RUNNER goes
before each program that the tutorial builds.
"""

import re
import subprocess
import sys
from pathlib import Path


def edit(diff: str) -> None:
    head, _, hunks = diff.partition("\n")
    file = Path(head.removeprefix("--- "))
    text = file.read_text()
    for hunk in hunks.split("@@\n"):
        old, new = (
            "".join(line[1:] for line in hunk.splitlines(True) if line[0] != other)
            for other in "+-"
        )
        if text.count(old) != 1:
            sys.exit(f"{file} has this {text.count(old)} times:\n{old}")
        text = text.replace(old, new)
    file.write_text(text)


def pattern(shown: str) -> str:
    def words(line: str) -> str:
        return ".*".join(map(re.escape, re.split(r" *\.\.\. *", line))) + "\n"

    return "".join(r"(?:.*\n)*" if line == "..." else words(line) for line in shown.splitlines())


def run(session: str, runner: str) -> None:
    for step in re.split(r"^\$ ", session, flags=re.M)[1:]:
        command, _, shown = step.partition("\n")
        command = re.sub(r"^((?:\w+=\S+ )*)(?=build/|\./)", rf"\1{runner} ", command)
        done = subprocess.run(
            command, shell=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        should_fail = ": error: " in shown
        if bool(done.returncode) != should_fail or not re.fullmatch(pattern(shown), done.stdout):
            sys.exit(f"$ {command}\n{done.stdout}status {done.returncode}; shown is:\n{shown}")
        print(f"$ {command}")


def main(markdown: str, runner: str = "") -> None:
    blocks = re.findall(r"^```(\w+)\n(.*?)^```$", Path(markdown).read_text(), re.M | re.S)
    for kind, block in blocks:
        if kind == "diff":
            edit(block)
        elif kind == "console":
            run(block, runner)


if __name__ == "__main__":
    main(*sys.argv[1:])
