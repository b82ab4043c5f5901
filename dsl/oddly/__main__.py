"""This starts `oddly`. Loading makes no garbage, and looking for some would be a tenth of a short run."""

import gc
import os
import sys

# `python -m` puts the current folder first on the path, where a `random.py` would be run in place of Python's own.
if __name__ == "__main__" and os.path.isdir(sys.path[0]) and os.path.samefile(sys.path[0], os.curdir):
    is_home = os.path.dirname(os.path.dirname(__file__)) == sys.path[0]  # then the workers need it, to find Oddly
    if not is_home:
        del sys.path[0]

gc.disable()
from oddly.shell.command import start  # noqa: E402

gc.freeze()
gc.enable()
if __name__ == "__main__":
    start()
