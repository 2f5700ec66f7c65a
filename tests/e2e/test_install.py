"""The wheel holds all that the product needs, with no checkout in reach."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_wheel_answers_a_question_outside_the_checkout(tmp_path, index):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", tmp_path / "site", ROOT], check=True)
    packaged = {path.relative_to(tmp_path / "site") for path in (tmp_path / "site").rglob("*")}
    sources = [path for name in ("core", "adapters", "bot") for path in (ROOT / name).rglob("*")]
    assert {p.relative_to(ROOT) for p in sources if "__pycache__" not in p.parts} <= packaged
    folders = {path.parts[0] for path in packaged if not path.parts[0].endswith(".dist-info")}
    assert folders == {"core", "adapters", "bot", "bin"}

    (tmp_path / "data").mkdir()
    (tmp_path / "data/index").symlink_to(index)
    paths = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    chat = subprocess.run(
        [sys.executable, "-S", tmp_path / "site/bin/botsa", "chat"],  # -S hides the checkout
        input="hw d u know sgns of aids\n",
        env=os.environ | {"PYTHONPATH": paths, "BOTSA_DATA_DIR": str(tmp_path / "data")},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert chat.stdout.startswith("What are the signs of AIDS?\n"), chat.stderr
