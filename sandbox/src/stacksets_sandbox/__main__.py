"""`python -m stacksets_sandbox` is the command `stacksets-sandbox`."""

import sys

from .cli import main

sys.exit(main())
