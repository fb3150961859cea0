"""Print the regions of a .cubex that have the most exclusive time, by pycubexr."""
import sys
from collections import Counter

from pycubexr import CubexParser

with CubexParser(sys.argv[1]) as cube:
    values = cube.get_metric_values(cube.get_metric_by_name("time"))
    totals: Counter[str] = Counter()
    for cnode in cube.all_cnodes():
        totals[cnode.region.name] += values.cnode_values(cnode, convert_to_exclusive=True).sum()
print(totals.most_common(20))
