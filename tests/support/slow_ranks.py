"""Paper B's Table 1 as a plain loop over statsmodels fits, on a given set's own uniforms."""

import numpy as np
from scipy.special import expit
from statsmodels.discrete.discrete_model import Logit


def statsmodels_rank(region, X, y, theta):
    design = np.c_[np.ones(len(y)), X]
    probability = expit(design @ theta)
    samples = [y, *(region._test.uniforms[1:] < probability)]
    fits = [Logit(1.0 * labels, design).fit(disp=False) for labels in samples]
    assert all(fit.mle_retvals["converged"] for fit in fits)
    gaps = [np.mean((expit(design @ fit.params) - probability) ** 2) for fit in fits]
    keys = list(zip(np.round(gaps, 13), region._test.tie_order, strict=True))
    return 1 + sum(key < keys[0] for key in keys)
