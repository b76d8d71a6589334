"""Turns the benchmark's output into a report.

usage: report.py times OUTPUT            a Markdown table of a timed run
       report.py page OUTPUT PROGRAMS    a web page with plots, and the whole programs' table
"""

import math
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from pathlib import Path

TIME_HEADS = ["row", "µs", "GB/s"]
STYLE = """
body { font: 15px sans-serif; max-width: 70em; margin: 2em auto; color: #222; background: #fff }
figure { display: inline-block; vertical-align: top; margin: 0 2em 1.5em 0 }
figcaption { font-weight: bold }
svg { font-size: 12px }
td, th { padding: 0.1em 0.7em; text-align: right }
td:first-child, th:first-child { text-align: left }
"""
# A plot's measures, in pixels. Its scale is logarithmic, and ends at 2^±OCTAVES.
LABELS, OCTAVE, OCTAVES, LINE = 170, 40, 3, 16


@dataclass
class Row:
    name: str
    microseconds: float
    bandwidth: int
    ratios: dict[str, float]

    def family_and_size(self) -> tuple[str, str]:
        family, _, size = self.name.rpartition(" ")
        return family, size


def parse_row(line: str) -> Row | None:
    own, *peers = line.split(" | ")
    found = re.fullmatch(r"(.*\S) +(\d+\.\d) +(\d+)\s*", own)
    if not found:
        return None
    fields = (peer.rsplit(maxsplit=2) for peer in peers)
    ratios = {name: float(ratio.removesuffix("x")) for name, _, ratio in fields}
    return Row(found[1], float(found[2]), int(found[3]), ratios)


def print_table(heads: list[str], lines: Iterable[list[str]], labels: int) -> None:
    rules = ["---"] * labels + ["---:"] * (len(heads) - labels)
    for cells in [heads, rules, *lines]:
        print(f"| {' | '.join(cells)} |")


def peers_of(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(peer for row in rows for peer in row.ratios))


def rows_in(output: Path) -> list[Row]:
    return [row for line in output.read_text().splitlines() if (row := parse_row(line))]


def cells_of(rows: list[Row]) -> list[list[str]]:
    """The table of times, with its heads first."""
    peers = peers_of(rows)
    return [TIME_HEADS + peers] + [
        [row.name, f"{row.microseconds:.1f}", str(row.bandwidth)]
        + [f"{row.ratios[peer]:.2f}" if peer in row.ratios else "" for peer in peers]
        for row in rows
    ]


def times(output: Path) -> None:
    heads, *lines = cells_of(rows_in(output))
    print_table(heads, lines, labels=1)


def html_table(lines: list[list[str]]) -> str:
    def line(cells: list[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>\n"

    return f"<table>\n{line(lines[0], 'th')}{''.join(line(c, 'td') for c in lines[1:])}</table>"


def plot(family: str, rows: list[Row]) -> str:
    """A bar for each size and peer. It points to the right where culoom is faster."""
    bars = [
        (f"{row.family_and_size()[1]}, {peer}", row.ratios[peer])
        for peer in peers_of(rows) for row in rows if peer in row.ratios
    ]
    middle, bottom = LABELS + OCTAVE * OCTAVES, LINE * len(bars) + 4
    shapes = []
    for octave in range(-OCTAVES, OCTAVES + 1):
        x = middle + OCTAVE * octave
        shapes.append(
            f'<path d="M{x} 0V{bottom}" stroke="{"#ddd" if octave else "#222"}"/>'
            f'<text x="{x}" y="{bottom + 12}" text-anchor="middle">{2.0 ** octave:g}</text>'
        )
    for number, (label, ratio) in enumerate(bars):
        length = OCTAVE * math.log2(min(max(ratio, 2 ** -OCTAVES), 2 ** OCTAVES))
        y = LINE * number + 14
        shapes.append(
            f'<text x="{LABELS - 6}" y="{y}" text-anchor="end">{escape(label)}</text>'
            f'<rect x="{middle + min(length, 0):.0f}" y="{y - 10}" width="{abs(length):.0f}"'
            f' height="12" fill="{"#2b7bba" if ratio >= 1 else "#e08214"}"/>'
            f'<text x="{2 * middle - LABELS + 6}" y="{y}">{ratio:.2f}</text>'
        )
    return (
        f"<figure><figcaption>{escape(family)}</figcaption>\n"
        f'<svg width="{2 * middle - LABELS + 60}" height="{bottom + LINE}">\n'
        + "\n".join(shapes) + "\n</svg></figure>"
    )


def page(output: Path, programs: Path) -> None:
    title = escape(f"culoom on {output.read_text().partition('. Median')[0]}")
    rows = rows_in(output)
    families: dict[str, list[Row]] = {}
    for row in rows:
        families.setdefault(row.family_and_size()[0], []).append(row)
    print(f'<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8"><title>{title}</title>')
    print(f"<style>{STYLE}</style>\n<h1>{title}</h1>")
    print("<p>A ratio is the peer's median time over culoom's: above 1, culoom is faster.</p>")
    for family, members in families.items():
        print(plot(family, members))
    print("<h2>Times</h2>", html_table(cells_of(rows)), sep="\n")
    whole = [
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in programs.read_text().splitlines() if re.match(r"\| [^-]", line)
    ]
    if whole:
        print("<h2>Whole programs</h2>", html_table(whole), sep="\n")
    print("</html>")


def main() -> None:
    match sys.argv[1:]:
        case ["times", output]:
            times(Path(output))
        case ["page", output, programs]:
            page(Path(output), Path(programs))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
