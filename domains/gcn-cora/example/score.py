"""Prints the accuracy of saved predictions."""

import argparse

import cora

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--data", required=True, help="the folder that holds the graph")
parser.add_argument("predictions", help="a file with one class for each node")
args = parser.parse_args()

graph = cora.load(args.data)
predictions = cora.read_classes(args.predictions)
cora.require_nodes(args.predictions, predictions, len(graph.labels))
for part in ("val", "test"):
    nodes = graph.split[part]
    right = sum(predictions[node] == graph.labels[node] for node in nodes)
    print(f"{part} accuracy: {100 * right / len(nodes):.2f}%")
