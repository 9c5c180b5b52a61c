"""The files that small_kernels.h opens."""

import shutil
import tempfile
from pathlib import Path

from tests.support.inspector.symbolizer import build_driver, build_kernel


def build(corpus):
    """Gives a kernel, its module and a module for Arm; another release lies beside them."""
    folder = corpus.parents[1] / "kernels"
    folder.mkdir(exist_ok=True)
    builds = {
        "vmlinux": (build_kernel, "6.12.0", {}),
        "x86.ko": (build_driver, "6.12.0", {}),
        "arm.ko": (build_driver, "6.13.0", {"cpu": "arm"}),
        "vmlinux-other": (build_kernel, "6.13.0", {}),
    }
    for name, (make, release, options) in builds.items():
        # Made once, so that the build ids in the corpus stay good.
        if not (folder / name).exists():
            with tempfile.TemporaryDirectory() as scratch:
                shutil.move(make(Path(scratch), f'-DRELEASE="{release}"', **options), folder / name)
    return [folder / name for name in builds][:3]
