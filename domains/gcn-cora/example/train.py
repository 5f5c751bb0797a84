"""Trains the model as the paper does, and saves the class that it predicts for each node."""

import argparse
import warnings
from pathlib import Path
from statistics import fmean

import torch
from torch.nn import functional as F

import cora
from model import Model

EPOCHS = 200
LEARNING_RATE = 0.01
WEIGHT_DECAY = 5e-4
PATIENCE = 10


def sparse(entries, values):
    return torch.sparse_coo_tensor(entries, values).to_sparse_csr()


def feature_matrix(graph):
    """Each row sums to 1."""
    entries = torch.tensor([(node, word) for node, words in enumerate(graph.words) for word in words]).T
    return sparse(entries, 1 / entries[0].bincount()[entries[0]])


def adjacency_matrix(graph):
    """With self-loops, and divided on both sides by the square root of the degrees."""
    loops = [(node, node) for node in range(len(graph.labels))]
    entries = torch.tensor(graph.edges + [(b, a) for a, b in graph.edges] + loops).T
    scale = entries[0].bincount() ** -0.5
    return sparse(entries, scale[entries[0]] * scale[entries[1]])


def train(graph):
    features, adjacency = feature_matrix(graph), adjacency_matrix(graph)
    labels = torch.tensor(graph.labels)
    split = {part: torch.tensor(graph.split[part]) for part in ("train", "val")}
    model = Model(features.shape[1], max(graph.labels) + 1)
    optimiser = torch.optim.Adam(model.parameters(), lr=LEARNING_RATE)

    def loss_on(part, logits):
        penalty = WEIGHT_DECAY / 2 * sum(weight.square().sum() for weight in model.decayed())
        return F.cross_entropy(logits[split[part]], labels[split[part]]) + penalty

    losses = []
    for epoch in range(1, EPOCHS + 1):
        optimiser.zero_grad()
        loss_on("train", model.train()(features, adjacency)).backward()
        optimiser.step()

        with torch.no_grad():
            logits = model.eval()(features, adjacency)
            loss = loss_on("val", logits)
        print(f"epoch {epoch}: val loss {loss:.4f}")
        if not loss.isfinite():
            raise SystemExit("Training diverged.")
        if epoch > PATIENCE + 1 and loss > fmean(losses[-PATIENCE:]):
            break
        losses.append(loss.item())
    return logits.argmax(dim=1).tolist()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True, help="the folder that holds the graph")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default="predictions.txt")
    args = parser.parse_args()

    warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")
    torch.manual_seed(args.seed)
    args.out.write_text("".join(f"{label}\n" for label in train(cora.load(args.data))))
