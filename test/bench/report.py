"""Turns the benchmark's output into Markdown tables, and those into a plot.

usage: report.py times OUTPUT            the table of a timed run
       report.py plot MARKDOWN SVG       the ratios in a file's tables of times; needs Matplotlib
"""

# mypy: disable-error-code="import"

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

TIME_HEADS = ["row", "µs", "GB/s"]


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


def times(output: Path) -> None:
    rows = [row for line in output.read_text().splitlines() if (row := parse_row(line))]
    peers = peers_of(rows)
    lines = (
        [row.name, f"{row.microseconds:.1f}", str(row.bandwidth)]
        + [f"{row.ratios[peer]:.2f}" if peer in row.ratios else "" for peer in peers]
        for row in rows
    )
    print_table(TIME_HEADS + peers, lines, labels=1)


def read_tables(markdown: Path) -> list[Row]:
    rows = []
    for table in re.findall(r"(?:^\|.*\n)+", markdown.read_text(), re.MULTILINE):
        heads, _, *lines = (
            [cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()
        )
        if heads[:3] != TIME_HEADS:
            continue
        for name, time, bandwidth, *ratios in lines:
            given = {peer: float(ratio) for peer, ratio in zip(heads[3:], ratios) if ratio}
            rows.append(Row(name, float(time), int(bandwidth), given))
    return rows


def plot(markdown: Path, picture: Path) -> None:
    from matplotlib import pyplot

    rows = read_tables(markdown)
    families: dict[str, list[Row]] = {}
    for row in rows:
        families.setdefault(row.family_and_size()[0], []).append(row)
    peers, across = peers_of(rows), 4
    down = (len(families) + across - 1) // across
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "culoom", "font.size": 8})
    figure = pyplot.figure(figsize=(3 * across, 2.7 * down), layout="constrained")
    for number, (family, members) in enumerate(families.items(), 1):
        axes = figure.add_subplot(down, across, number, title=family, yscale="log")
        for peer in peers_of(members):
            ratios = [row.ratios.get(peer, float("nan")) for row in members]
            axes.plot(ratios, "o-", markersize=3, color=f"C{peers.index(peer)}", label=peer)
        axes.axhline(1, color="gray", linewidth=0.6)
        low, high = axes.get_ylim()
        axes.set_yscale("log", base=2)
        axes.set_ylim(min(low, 0.45), max(high, 2.2))
        axes.yaxis.set_major_formatter("{x:g}")
        sizes = [row.family_and_size()[1] for row in members]
        axes.set_xticks(range(len(sizes)), sizes, rotation=45, horizontalalignment="right")
        axes.legend()
    figure.supylabel("the peer's time over culoom's")
    figure.savefig(picture, metadata={"Date": None})


def main() -> None:
    match sys.argv[1:]:
        case ["times", output]:
            times(Path(output))
        case ["plot", markdown, picture]:
            plot(Path(markdown), Path(picture))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
