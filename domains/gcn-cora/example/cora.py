"""Reads a citation graph from a folder of text files. README.md gives the format."""

import re
import sys
from pathlib import Path
from typing import NamedTuple

PARTS = ("train", "val", "test")


class Graph(NamedTuple):
    words: list  # for each node, the words that it has
    labels: list
    edges: list  # each undirected edge once
    split: dict  # the nodes of each part


def read_lines(path, pattern, expected):
    """The fields of each line that is not blank. Exits at a line that does not match the pattern."""
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        sys.exit(f"Cannot read {path} as UTF-8 text ({error}). README.md describes the files.")
    rows = []
    for number, line in enumerate(text.splitlines(), 1):
        fields = line.lower().replace(",", " ").split()
        if fields and not re.fullmatch(pattern, " ".join(fields)):
            sys.exit(f"{path}:{number}: expected {expected}, found {line[:40]!r}")
        if fields:
            rows.append(fields)
    return rows


def read_classes(path):
    return [int(label) for label, in read_lines(path, r"\d{1,3}", "one class number")]


def require_nodes(path, rows, nodes):
    if len(rows) != nodes:
        sys.exit(f"{path} has {len(rows)} lines, but labels.txt has {nodes}: each needs one for every node.")


def load(folder):
    folder = Path(folder)
    labels = read_classes(folder / "labels.txt")
    words = read_lines(folder / "features.txt", r"\d{1,6}( \d{1,6})*", "word numbers below a million")
    parts = read_lines(folder / "split.txt", "train|val|test|none", "train, val, test or none")
    pairs = read_lines(folder / "edges.txt", r"\d+ \d+", "two node numbers")
    require_nodes(folder / "features.txt", words, len(labels))
    require_nodes(folder / "split.txt", parts, len(labels))

    edges = sorted({tuple(sorted(map(int, pair))) for pair in pairs})
    if not edges:
        sys.exit(f"{folder / 'edges.txt'} has no edges.")
    last = max(b for _, b in edges)
    if last >= len(labels):
        sys.exit(f"{folder / 'edges.txt'} names node {last}, but the nodes are 0 to {len(labels) - 1}.")

    split = {part: [node for node, row in enumerate(parts) if row == [part]] for part in PARTS}
    for part, nodes in split.items():
        if not nodes:
            sys.exit(f"{folder / 'split.txt'} has no {part} nodes.")
    return Graph([sorted(set(map(int, row))) for row in words], labels, [(a, b) for a, b in edges if a != b], split)
