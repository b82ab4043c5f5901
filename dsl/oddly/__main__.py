import sys

from oddly.shell.command import main

sys.exit(main())
