"""Does get-pip.py's job for ansible-test: puts the pip that the arguments ask for into an empty environment."""

import subprocess
import sys

GET_PIP_FLAGS = ("--no-setuptools", "--no-wheel")

if __name__ == "__main__":
    arguments = [argument for argument in sys.argv[1:] if argument not in GET_PIP_FLAGS]
    subprocess.run([sys.executable, "-m", "ensurepip"], check=True, stdout=subprocess.DEVNULL)
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *arguments], check=True)
