"""`peak_memory.py FILE COMMAND...` runs the command, and writes its peak resident memory to FILE, in bytes.

A child starts out with its parent's peak, so the module is measured from this small process and not from Ansible's.
"""

import resource
import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    status = subprocess.call(sys.argv[2:])
    unit = 1 if sys.platform == "darwin" else 1024
    Path(sys.argv[1]).write_text(str(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit))
    sys.exit(status)
