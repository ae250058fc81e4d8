"""Words as linguistic clouds, after Li, Di, Li and Shi (2000).

`cloud` has the forward and conditional generators, `backward` fits clouds to values, and `virtual`
derives clouds from others. `partition` splits a column into words, `reasoning` predicts from rules
between words, and `grades` has the words for a perfection degree.
"""

from kmgraph.numeric.clouds.backward import fit_cloud, fit_joint_cloud
from kmgraph.numeric.clouds.cloud import Cloud, JointCloud, Shape
from kmgraph.numeric.clouds.grades import GRADES, Consensus, grade_of, level_of, pool_ratings
from kmgraph.numeric.clouds.partition import soft_partition
from kmgraph.numeric.clouds.reasoning import predict
from kmgraph.numeric.clouds.virtual import floating, generalise, synthesize

__all__ = [
    "GRADES",
    "Cloud",
    "Consensus",
    "JointCloud",
    "Shape",
    "fit_cloud",
    "fit_joint_cloud",
    "floating",
    "generalise",
    "grade_of",
    "level_of",
    "pool_ratings",
    "predict",
    "soft_partition",
    "synthesize",
]
