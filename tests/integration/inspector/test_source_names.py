"""The names of sources, where a file's DWARF keeps them in a dwz supplement."""

import pytest

from tests.support.elf.modules import build_id_of
from tests.support.indexer.packages import make_tar
from tests.support.programs import run

SOURCE = b"struct shared { int member; } shared;\nint main(void) { return shared.member; }\n"


# libdw takes both names, and would look for the supplement at the path that the file gives.
@pytest.mark.parametrize("link", [".gnu_debugaltlink", ".zgnu_debugaltlink"])
def test_the_supplement_comes_from_the_index(serve, tmp_path, link):
    (tmp_path / "main.c").write_bytes(SOURCE)
    for name, level in ("one", "-O0"), ("two", "-O1"):
        flags = ["-gdwarf-4", level, f"-fdebug-prefix-map={tmp_path}=/usr/src/debug/sample"]
        run("gcc", *flags, "main.c", "-o", name, cwd=tmp_path)
    run("dwz", "-m", "common", "-M", tmp_path / "nowhere", "one", "two", cwd=tmp_path)
    run("llvm-objcopy-19", f"--rename-section=.gnu_debugaltlink={link}", tmp_path / "one")
    files = {f"/usr/src/debug/sample/{n}": tmp_path / n for n in ("one", "common", "main.c")}
    make_tar(tmp_path / "sample.tar", files)
    path = f"/buildid/{build_id_of(tmp_path / 'one')}/source/usr/src/debug/sample/main.c"
    assert serve(tmp_path / "sample.tar").fetch(path) == SOURCE
