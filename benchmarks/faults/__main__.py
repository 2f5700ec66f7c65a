import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks import faults
from benchmarks.faults.outages import outage_run
from benchmarks.faults.run import fault_run
from benchmarks.faults.surges import surge_run

parser = argparse.ArgumentParser(description=faults.__doc__)
parser.add_argument("--embedded", action="store_true", help="SQLite, and no Redis")
parser.add_argument("--senders", type=int, default=2000, help="each sends ten messages")
parser.add_argument("--kills", type=int, default=20)
parser.add_argument("--burst", type=int, default=1200, help="texts that come at once")
options = parser.parse_args()

with tempfile.TemporaryDirectory() as folder:
    index = Path(folder, "index")
    index.mkdir()
    shared = {"index": index, "embedded": options.embedded}
    results = {
        "kills under load": fault_run(
            Path(folder, "kills"), senders=options.senders, kills=options.kills, **shared
        ),
        "outages, clocks and children": outage_run(
            Path(folder, "outages"), senders=max(6, options.senders // 20), **shared
        ),
        "bursts and restarts": surge_run(Path(folder, "surges"), burst=options.burst, **shared),
    }
for part, result in results.items():
    print(f"| {part} | count |\n| --- | --- |")
    for name, count in sorted(result.counts.items()):
        print(f"| {name} | {count:,} |")
    print(f"| violations | {len(result.violations)} |", *result.violations[:50], "", sep="\n")
sys.exit(any(result.violations for result in results.values()))
