"""Turns the ind.cora.* files of github.com/kimiyoung/planetoid into the text files that train.py reads.

They are pickles, which can run code: use only a copy that you trust. Reading them needs SciPy.
"""

import argparse
import pickle
from pathlib import Path

VALIDATION_NODES = 500

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("source", type=Path, help="the folder that holds ind.cora.*")
parser.add_argument("target", type=Path, help="a new folder")
args = parser.parse_args()
if args.target.exists():
    parser.error(f"{args.target} exists")


def read(name):
    path = args.source / f"ind.cora.{name}"
    if not path.is_file():
        parser.error(f"there is no {path}")
    return path.read_bytes()


y, allx, ally, tx, ty, graph = (
    pickle.loads(read(name), encoding="latin1") for name in ("y", "allx", "ally", "tx", "ty", "graph")
)
test = [int(node) for node in read("test.index").split()]

# The rows of allx are the first nodes, in order. Those of tx are in the order of test.index.
nodes = [*range(len(ally)), *test]
words = dict(zip(nodes, [row.nonzero()[0] for rows in (allx, tx) for row in rows.toarray()]))
labels = dict(zip(nodes, [*ally.argmax(axis=1), *ty.argmax(axis=1)]))
split = dict(zip(nodes, ["train"] * len(y) + ["val"] * VALIDATION_NODES)) | dict.fromkeys(test, "test")
edges = {(min(a, b), max(a, b)) for a, neighbours in graph.items() for b in neighbours if a != b}

files = {
    "features.txt": [" ".join(map(str, words[node])) for node in sorted(nodes)],
    "labels.txt": [labels[node] for node in sorted(nodes)],
    "split.txt": [split.get(node, "none") for node in sorted(nodes)],
    "edges.txt": [f"{a} {b}" for a, b in sorted(edges)],
}
args.target.mkdir(parents=True)
for name, lines in files.items():
    (args.target / name).write_text("".join(f"{line}\n" for line in lines))
