"""What compiling the kernels adds to the first run: python -m benchmarks.first_run [CUSTOMERS]"""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.runs import first_run, shop
from benchmarks.timing import duration, print_table

if __name__ == "__main__":
    customers = int(sys.argv[1]) if sys.argv[1:] else 5_000
    with tempfile.TemporaryDirectory() as scratch:
        source = shop(Path(scratch), customers)
        empty_cache = os.environ | {"NUMBA_CACHE_DIR": str(Path(scratch, "kernels"))}
        cold, warm = (first_run(source, repeats, env=empty_cache)[0] for repeats in (1, 3))
    row = [f"{customers:,}", duration(cold), duration(warm), f"{cold / warm:.1f}x"]
    print_table(["Customers", "With no kernels cached", "With them", "Ratio"], [row])
