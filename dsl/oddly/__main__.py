"""The program `oddly`. Loading makes no garbage, and looking for some would be a tenth of a short run."""

import gc

gc.disable()
from oddly.shell.command import start  # noqa: E402

gc.freeze()
gc.enable()
if __name__ == "__main__":
    start()
