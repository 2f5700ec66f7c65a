"""Builds the index that ships with the starter FAQ: python -m training.starter_index"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from core import starter
from core.engine import Engine
from core.knowledge import Knowledge
from training.sets import encoder

if __name__ == "__main__":
    entries = starter.starter_entries()
    starter.INDEX.unlink(missing_ok=True)
    with TemporaryDirectory() as scratch:
        knowledge = Knowledge(entries, starter.default_lexicon(entries))
        Engine.open(knowledge, cache_dir=Path(scratch), encoder=encoder(), progress=print)
        (built,) = Path(scratch).glob("faq-*.npz")
        with np.load(built) as arrays:
            np.savez_compressed(starter.INDEX, name=built.stem, **arrays)
