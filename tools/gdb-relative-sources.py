"""Makes gdb fetch sources whose DWARF paths are relative, such as those of Debian's kernels.

libdebuginfod refuses such a path before it asks any server. This asks again with a slash in front,
which relinfod understands. Load it with `source`; it needs debuginfod-find.
"""

import os
import subprocess
import tempfile

import gdb


class RelativeSources(gdb.Command):
    """Fetch the source that the last `list` could not find, and list it."""

    def __init__(self) -> None:
        super().__init__("list-relative-source", gdb.COMMAND_FILES)
        self.folder = tempfile.TemporaryDirectory(prefix="gdb-sources-")
        self.tried: set[tuple[str, str]] = set()

    def fetch(self, symtab: gdb.Symtab | None) -> bool:
        """Whether gdb can now read a file that it could not before."""
        if not symtab or not symtab.objfile.build_id or gdb.parameter("debuginfod enabled") != "on":
            return False
        name = os.path.normpath(symtab.filename)
        key = symtab.objfile.build_id, name
        if key in self.tried or name.startswith(("/", "../")):
            return False
        self.tried.add(key)
        link = os.path.join(self.folder.name, name)
        if os.path.lexists(link) or os.path.exists(symtab.fullname()):
            return False
        found = subprocess.run(
            ["debuginfod-find", "source", symtab.objfile.build_id, "/" + name],
            env={**os.environ, "DEBUGINFOD_URLS": gdb.parameter("debuginfod urls")},
            capture_output=True,
        )
        if found.returncode:
            return False
        os.makedirs(os.path.dirname(link), exist_ok=True)
        os.symlink(found.stdout.removesuffix(b"\n"), os.fsencode(link))
        # This also makes gdb forget that the file was missing.
        gdb.execute(f"directory {self.folder.name}", to_string=True)
        return True

    def invoke(self, argument: str, from_tty: bool) -> None:
        (place,) = gdb.decode_line()[1] or [None]
        if place and self.fetch(place.symtab):
            gdb.execute(f"list {place.line},")

    def fetch_for_frame(self) -> None:
        try:
            self.fetch(gdb.selected_frame().find_sal().symtab)
        except gdb.error:
            pass  # There is no frame.


relative_sources = RelativeSources()
gdb.events.before_prompt.connect(relative_sources.fetch_for_frame)
gdb.execute("define hookpost-list\nlist-relative-source\nend")
