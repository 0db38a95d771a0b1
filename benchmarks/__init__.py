import os

# Before anything imports numpy. Its idle threads would spin on the cores that are being used.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
