"""Many modules for the price of one: copies that differ only in their build id."""

import functools
import hashlib
import io
import tarfile

from tests.support.programs import relinfo, run


class Copies:
    """`check` compares with relinfo, whose output other tests compare with real linkers."""

    def __init__(self, module, count):
        self.module = module
        self.count = count
        self._original = module.full.read_bytes()

    def build_id(self, number):
        return hashlib.sha1(f"{self.module.build_id} {number}".encode()).hexdigest()

    def _renumber(self, data, number):
        old, new = bytes.fromhex(self.module.build_id), bytes.fromhex(self.build_id(number))
        return data.replace(old, new)

    def original(self, number):
        return self._renumber(self._original, number)

    @functools.cached_property
    def _portable(self):
        output = self.module.full.with_suffix(".portable")
        relinfo("relocate", self.module.full, "-o", output)
        return output.read_bytes()

    def portable(self, number):
        return self._renumber(self._portable, number)

    def pack(self, path, numbers=None):
        """Writes a .tar, a .tar.zst, or a .tar.xz of several blocks."""
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for number in range(self.count) if numbers is None else numbers:
                entry = tarfile.TarInfo(f"m{number}.ko")
                entry.size = len(self._original)
                tar.addfile(entry, io.BytesIO(self.original(number)))
        command = {".tar": "cat", ".zst": "zstd", ".xz": "xz -1 -T2 --block-size=1M"}[path.suffix]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(run(*command.split(), input=archive.getvalue(), text=False).stdout)
        return path

    def is_right(self, response, number):
        return response.decoded == self.portable(number)

    def check(self, server, number, coding="identity"):
        path = f"/buildid/{self.build_id(number)}/debuginfo"
        response = server.get(path, {"Accept-Encoding": coding})
        assert response.status == 200, response.body
        assert self.is_right(response, number)
