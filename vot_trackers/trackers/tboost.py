"""TBOOST, reconstructed from section 3.3 of Gundogdu et al. 2016: a sparse ensemble of MOSSE filters."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from vot_trackers.core.options import option
from vot_trackers.core.types import Complexes, Floats
from vot_trackers.numerics.simd import kernel
from vot_trackers.trackers.mosse import Mosse, MosseFilter, MosseOptions, preprocess

_USE_RATE = 0.05  # per frame, for the running mean of each template's weight


@dataclass(frozen=True, kw_only=True)
class TboostOptions(MosseOptions):
    templates: int = option(10, 2, 64, "most templates in the dictionary (ours)")
    sparsity: float = option(0.05, 0, 1, "L1 penalty on the codes of unit-norm patches (ours)")
    novelty: float = option(0.4, 0, 1, "norm of the residual above which a patch becomes a template (ours)")


class Tboost(Mosse):
    """Searches as MOSSE does, with one filter that is blended anew for each frame."""

    options: TboostOptions

    def _train(self, patch: Floats) -> None:
        self._filters = [MosseFilter(patch, self._window, self.options)]
        self._templates = np.zeros((self.options.templates, patch.size), np.float32)
        self._use = np.zeros(self.options.templates)
        self._templates[0] = self._template(patch)
        self._transfer = self._filters[0].transfer

    def _learn(self, patch: Floats, spectrum: Complexes) -> None:
        # Code the patch over the dictionary.
        count, template = len(self._filters), self._template(patch)
        codes = nonnegative_lasso(self._templates[:count], template, self.options.sparsity)
        best = int(codes.argmax())
        residual = template - np.einsum("n,np->p", codes, self._templates[:count])

        # A patch that the dictionary explains badly joins it, in place of the least used template but the first.
        if np.linalg.norm(residual) > self.options.novelty:
            slot = count if count < len(self._use) else 1 + int(self._use[1:].argmin())
            self._filters[slot : slot + 1] = [deepcopy(self._filters[best])]
            self._templates[slot], self._use[slot], best = template, self._use.max(), slot
            codes = nonnegative_lasso(self._templates[: len(self._filters)], template, self.options.sparsity)
        self._filters[best].learn(spectrum)

        # The codes weight the filter for the next frame.
        if codes.any():
            weights = codes / codes.sum()
            self._use[: len(weights)] += _USE_RATE * (weights - self._use[: len(weights)])
            self._transfer = np.sum([weights[n] * self._filters[n].transfer for n in weights.nonzero()[0]], axis=0)

    def _template(self, patch: Floats) -> Floats:
        values = preprocess(patch, self._window).ravel()
        return values / (np.linalg.norm(values) + np.float32(1e-6))


@kernel
def nonnegative_lasso(atoms: Floats, signal: Floats, penalty: float) -> Floats:
    """Minimise |signal - codes @ atoms|^2 / 2 + penalty * sum(codes) over codes >= 0, by coordinate descent."""
    count, size = atoms.shape
    gram, slope, codes = np.empty((count, count)), np.empty(count), np.zeros(count, np.float32)
    for i in range(count):
        for j in range(i + 2):
            other, product = atoms[j] if j <= i else signal, np.float32(0)
            for at in range(size):
                product += atoms[i, at] * other[at]
            if j <= i:
                gram[i, j] = gram[j, i] = product
            else:
                slope[i] = product - penalty
    for _ in range(1000):
        largest = 0.0
        for i in range(count):
            change = max(slope[i] / gram[i, i], -codes[i]) if gram[i, i] > 0 else 0.0
            codes[i] += change
            for j in range(count):
                slope[j] -= gram[i, j] * change
            largest = max(largest, abs(change))
        if largest < 1e-5:
            break
    return codes
