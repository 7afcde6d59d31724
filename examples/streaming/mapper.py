"""Prints each word of its input, a tab, and 1."""

import re
import sys

for line in sys.stdin:
    for word in re.findall(r"[^\W\d_]+", line.lower()):
        print(word, 1, sep="\t")
