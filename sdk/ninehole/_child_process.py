"""Runs first, as `__main__`, in each process that a bot starts with multiprocessing."""

import os
from pathlib import Path

from ninehole._importing import FILE_VARIABLE, attributes_of, make_importable

if __name__ == "__mp_main__":
    __getattr__ = attributes_of(make_importable(Path(os.environ[FILE_VARIABLE])))
