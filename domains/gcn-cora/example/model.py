"""The graph convolutional network of Kipf and Welling, arXiv:1609.02907."""

import torch
from torch import nn
from torch.nn import functional as F

HIDDEN = 16
DROPOUT = 0.5


def glorot(inputs, outputs):
    return nn.Parameter(nn.init.xavier_uniform_(torch.empty(inputs, outputs)))


class Model(nn.Module):
    def __init__(self, words, classes):
        super().__init__()
        self.first = glorot(words, HIDDEN)
        self.last = glorot(HIDDEN, classes)

    def forward(self, features, adjacency):
        """Logits for every node, from two sparse CSR matrices: nodes by words, and nodes by nodes."""
        hidden = F.relu(adjacency @ (self.drop(features) @ self.first))
        return adjacency @ (self.drop(hidden) @ self.last)

    def decayed(self):
        """The weights that the penalty applies to."""
        return [self.first]

    def drop(self, x):
        if not x.is_sparse_csr:
            return F.dropout(x, DROPOUT, self.training)
        return torch.sparse_csr_tensor(x.crow_indices(), x.col_indices(), self.drop(x.values()), x.shape)
