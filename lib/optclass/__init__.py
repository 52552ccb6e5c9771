"""Which binary classifier is best, and how sure we can be."""

from optclass import datasets, plots
from optclass.ranking.curve import ImprovementCurve, improvement_curve, population_curve
from optclass.ranking.selection import select_top

__all__ = [
    "ImprovementCurve",
    "datasets",
    "improvement_curve",
    "plots",
    "population_curve",
    "select_top",
]
