"""Builds the cache files that ship, for a quick first start: python -m training.starter_index"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from core import cache, starter
from core.engine import Engine
from core.knowledge import Knowledge
from training.sets import encoder

if __name__ == "__main__":
    shipped, entries = cache.SHIPPED, starter.starter_entries()
    with TemporaryDirectory() as scratch:
        cache.SHIPPED = Path(scratch)  # or the old files would be found
        knowledge = Knowledge(entries, starter.word_lists(entries))
        Engine.open(knowledge, cache_dir=Path(scratch), encoder=encoder(), progress=print)
        for old in shipped.glob("*.npz"):
            old.unlink()
        for file in Path(scratch).glob("*.npz"):
            if not file.name.startswith("words-"):  # the dictionary is other people's data
                np.savez_compressed(shipped / file.name, **cache.load(file))
