"""Which binary classifier is best, and how sure we can be."""

from optclass import datasets, plots
from optclass.band import Band
from optclass.ranking.comparison import Comparison, compare
from optclass.ranking.curve import ImprovementCurve, improvement_curve, population_curve
from optclass.ranking.mesh import MeshClassifier
from optclass.ranking.selection import select_top
from optclass.ranking.split import SplitTest, split_test
from optclass.simulation import simulate

__all__ = [
    "Band",
    "Comparison",
    "ImprovementCurve",
    "MeshClassifier",
    "SplitTest",
    "compare",
    "datasets",
    "improvement_curve",
    "plots",
    "population_curve",
    "select_top",
    "simulate",
    "split_test",
]
