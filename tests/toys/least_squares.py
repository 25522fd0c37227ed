"""A toy of a user's own method: DAgger with a linear policy, fitted by least squares."""

import numpy as np
import torch

import corrigo


class LeastSquares(corrigo.methods.DAgger):
    def fit(self, rounds, seed):
        seen, labels, weights = corrigo.samples(rounds)
        scale, module = np.sqrt(weights)[:, None], torch.nn.Linear(28, 2, bias=False)
        solved = np.linalg.lstsq(seen * scale, np.nan_to_num(labels) * scale, rcond=1e-4)[0]
        module.weight.data = torch.tensor(solved.T).float()
        return module
