"""Each generator has HEAD, the text that its programs start with, and generate(dice, name).

That returns one region with the function `void NAME()`, which runs it and prints lines that start
with NAME. Any one line of it, or any block, can go without making a data race.

A generator may have TAIL, the text after the regions, and MAY_BE_UNDEFINED, if its originals must
be screened with the sanitizers.
"""
