"""Sources from a .dsc. What dpkg-source -x leaves is the truth."""

import difflib
import random
from urllib.parse import quote

import pytest

from tests.support.elf.samples import Program, compile_program, write_files
from tests.support.elf.modules import build_id_of
from tests.support.indexer.debian_sources import (
    make_dbgsym, make_dsc, program_naming, quilt, unpack,
)
from tests.support.indexer.packages import HardLink, Symlink, make_deb, make_tar
from tests.support.programs import run
from tests.support.server.clients import gdb

TEXT = b"1\n2\n3\n4\n5\n6\n7\n8\n9\n"
PATCHED = TEXT.replace(b"5", b"five")
HUNK = b"@@ -4,3 +4,3 @@\n 4\n-5\n+five\n 6\n"


def diff(name, hunks=HUNK, old=None):
    return f"--- {old or 'a/' + name}\n+++ b/{name}\n".encode() + hunks


def git(old, new, *headers):
    return "".join(f"{line}\n" for line in (f"diff --git a/{old} b/{new}", *headers)).encode()


def in_top(files, top="/sample-1.0"):
    return {f"{top}/{name}": text for name, text in files.items()}


def ask(server, program, name, headers=None):
    return server.get(f"/buildid/{program.build_id}/source/{quote(name)}", headers)


def served_tree(server, program, names):
    answers = {name: ask(server, program, name) for name in names}
    assert {answer.status for answer in answers.values()} <= {200, 404}
    return {name: answer.body for name, answer in answers.items() if answer.status == 200}


def check_against_dpkg(serve, tmp_path, dsc, names, *flags):
    tree = unpack(dsc, tmp_path / "truth")
    assert tree
    program = program_naming(tmp_path / "build", names)
    make_dbgsym(dsc.parent, program, dsc.stem.split("_")[1])
    truth = {name: (tree / name).read_bytes() for name in names if (tree / name).exists()}
    assert served_tree(serve(*flags, dsc.parent), program, names) == truth
    return truth


ORIGINALS = {
    **{f"{name}.c": TEXT for name in (
        "untouched", "plain", "twice", "backup", "crlf-patch", "deleted", "emptied", "old-name",
        "copied", "with space", "ü", "appended", "mode", "both", "sub/both", "not-in-series")},
    "moved.c": b"0\n0\n" + TEXT,
    "crlf.c": TEXT.replace(b"\n", b"\r\n"),
    "no-newline.c": b"1\n2",
    "blank.c": b"1\n\n\t3\n4\n\n",
    "dashes.c": b"1\n-- a/plain.c\n3\n",
    "debian/upstream.c": TEXT,
    "extra/replaced.c": TEXT,
    "linked.c": HardLink("/sample-1.0/untouched.c"),
}
CUT = b"@@ -1,9 +0,0 @@\n" + b"".join(b"-" + line for line in TEXT.splitlines(True))
PATCHES = {
    "first": b"Subject: prose\n---\n plain.c | 2 +-\n\n" + diff("plain.c") + diff("twice.c")
    + b"-- \n2.39\n",
    "sub/second": diff("twice.c", b"@@ -4,3 +4,3 @@ f()\n 4\n-five\n+V\n 6\n") + diff("moved.c")
    + diff("backup.c", old="a/backup.c.orig") + diff("sub/both.c", old="a/both.c")
    + diff("extra/part.c") + diff("debian/own.c"),
    "crlf": diff("crlf.c", b"@@ -4,3 +4,3 @@\n 4\r\n-5\r\n+five\r\n 6\r\n"),
    "dos": diff("crlf-patch.c").replace(b"\n", b"\r\n"),
    "ends": diff("no-newline.c", b"@@ -1,2 +1,3 @@\n 1\n-2\n\\ No newline at end of file\n+2\n+3\n"
                 b"\\ No newline at end of file\n")
    + diff("appended.c", b"@@ -9,0 +10 @@\n+10\n")
    + diff("dashes.c", b"@@ -1,3 +1,3 @@\n 1\n--- a/plain.c\n+++ b/plain.c\n 3\n")
    + diff("blank.c", b"@@ -2,4 +2,4 @@\n\n-\t3\n+three\n 4\n"),
    "files": diff("new.c", b"@@ -0,0 +1 @@\n+new\n", "/dev/null") + diff("emptied.c", CUT)
    + b"--- a/deleted.c\n+++ /dev/null\n" + CUT
    + b"--- a/with space.c\t2020-01-01\n+++ b/with space.c\t2020-01-01\n" + HUNK,
    "quoted": b'diff --git "a/\\303\\274.c" b/u.c\nrename from "\\303\\274.c"\nrename to u.c\n',
    "git": git("old-name.c", "between.c", "similarity index 100%", "rename from old-name.c",
               "rename to between.c")
    + git("copied.c", "copy.c", "copy from copied.c", "copy to copy.c")
    + diff("copy.c", old="a/copied.c") + git("mode.c", "mode.c", "old mode 100644",
                                             "new mode 100755"),
    "git-again": git("between.c", "new-name.c", "rename from between.c", "rename to new-name.c")
    + diff("new-name.c", old="a/between.c"),
}


@pytest.mark.parametrize("flags", [[], ["-U"]])
def test_a_quilt_package(serve, tmp_path, flags):
    debian = {**quilt(PATCHES), "/debian/own.c": TEXT, "/outside.c": b"binary\n",
              "/debian/patches/unused": diff("not-in-series.c")}
    debian["/debian/patches/series"] = b"# unused\n\n" + debian["/debian/patches/series"].replace(
        b"first\n", b"  first -p1 # why\r\n")
    dsc = make_dsc(tmp_path / "pool", {
        "orig.tar.gz": in_top(ORIGINALS), "debian.tar.xz": debian,
        "orig-extra.tar.bz2": in_top({"part.c": TEXT}, "/any-name"),
        "orig-flat.tar.xz": {"/a/one.c": b"one\n", "/b/two.c": b"two\n"}})
    names = [*ORIGINALS, "extra/part.c", "flat/a/one.c", "debian/own.c", "outside.c", "new.c",
             "between.c", "new-name.c", "copy.c", "u.c"]
    truth = check_against_dpkg(serve, tmp_path, dsc, names, *flags)
    assert truth["new-name.c"] == truth["extra/part.c"] == PATCHED
    assert "old-name.c" not in truth


def test_format_1_with_a_diff(serve, tmp_path):
    files = {"a.c": TEXT, "b.c": TEXT, "emptied.c": TEXT, "debian/kept.c": TEXT}
    changes = diff("a.c") + diff("new.c", b"@@ -0,0 +1 @@\n+new\n") + diff("emptied.c", CUT)
    dsc = make_dsc(tmp_path / "pool", {"orig.tar.gz": in_top(files), "diff.gz": changes}, "1.0")
    assert check_against_dpkg(serve, tmp_path, dsc, [*files, "new.c"])["a.c"] == PATCHED


@pytest.mark.parametrize("form, suffix", [("1.0", "tar.gz"), ("3.0 (native)", "tar.xz")])
def test_a_native_package(serve, tmp_path, form, suffix):
    files = in_top({"a.c": TEXT, "debian/rules": b""}, "/work")
    dsc = make_dsc(tmp_path / "pool", {suffix: files}, form, version="1.0")
    assert check_against_dpkg(serve, tmp_path, dsc, ["a.c"]) == {"a.c": TEXT}


def test_hunks_land_where_patch_puts_them(serve, tmp_path):
    """Files of few different lines, shifted since the diff was made, have many places that fit."""
    rng, files, patches = random.Random(1), {}, {}

    def edited(lines, edits):
        lines = list(lines)
        for _ in range(edits):
            at = rng.randrange(len(lines) + 1)
            lines[at:at + rng.randrange(2)] = rng.choices(["a\n", "b\n"], k=rng.randrange(3))
        return lines

    for number in range(300):
        name, old = f"{number}.c", rng.choices(["a\n", "b\n"], k=rng.randrange(8, 30))
        hunks = difflib.unified_diff(old, edited(old, 3), f"a/{name}", f"b/{name}",
                                     n=rng.randrange(1, 4))
        files[name], patches[name] = "".join(edited(old, 1)).encode(), "".join(hunks).encode()
    write_files(tmp_path / "truth", files)
    fits = [name for name, text in patches.items() if not run(
        "patch", "-t", "-F0", "-N", "-p1", "-u", "--reject-file=-", input=text, text=False,
        cwd=tmp_path / "truth", check=False).returncode]
    assert 50 < len(fits) < 280
    make_dsc(tmp_path / "pool", {"orig.tar.gz": in_top(files), "debian.tar.gz": quilt(patches)})
    program = program_naming(tmp_path / "build", files)
    make_dbgsym(tmp_path / "pool", program)
    assert served_tree(serve(tmp_path / "pool"), program, files) == {
        name: (tmp_path / "truth" / name).read_bytes() for name in fits}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return program_naming(tmp_path_factory.mktemp("build"), ["a.c", "b.c"])


def pool(folder, program, debian=None, **options):
    """The tarball has no top folder, so its members have the very names that are asked for."""
    make_dbgsym(folder, program, **options)
    return make_dsc(folder, {"orig.tar.gz": {"/a.c": TEXT, "/b.c": TEXT},
                             "debian.tar.xz": debian or quilt({"fix": diff("a.c")})},
                    version=options.get("version", "1.0-1"))


@pytest.mark.parametrize("debian, cause", [
    (quilt({"fix": diff("a.c", HUNK.replace(b" 4\n", b" four\n"))}),
     "debian/patches/fix does not apply: hunk 1, for line 4, does not match"),
    (quilt({"fix": diff("a.c"), "again": diff("a.c")}), "debian/patches/again does not apply"),
    (quilt({"fix": diff("a.c", b"@@ -0,0 +1 @@\n+new\n", "/dev/null")}), "a file that exists"),
    (quilt({"fix": diff("a.c", HUNK[:-9])}), "fix is malformed: it ends in the middle of a hunk"),
    (quilt({"fix": HUNK}), "does not say which file"),
    (quilt({"fix": git("a.c", "a.c", "index 1..2 100644", "GIT binary patch")}), "is binary"),
    ({"/debian/patches/series": b"gone\n"}, "the series names gone"),
])
def test_a_patch_that_does_not_apply_is_a_refusal(serve, program, tmp_path, debian, cause):
    assert not unpack(pool(tmp_path / "pool", program, debian), tmp_path / "truth")
    write_files(tmp_path / "pool", {"a.c": TEXT})
    answer = ask(serve(tmp_path / "pool"), program, "a.c")
    assert answer.status == 404
    assert cause in answer.text


def test_patches_that_the_build_may_apply_put_their_files_in_doubt(serve, program, tmp_path):
    inner = diff("a.c").splitlines(True)
    changes = diff("debian/patches/fix", b"@@ -0,0 +1,%d @@\n+" % len(inner) + b"+".join(inner))
    make_dbgsym(tmp_path / "old", program)
    make_dsc(tmp_path / "old", {"orig.tar.gz": in_top({"a.c": TEXT, "b.c": TEXT}),
                                "diff.gz": changes}, "1.0")
    pool(tmp_path / "new", program, {**quilt({"fix": diff("a.c")}, series="list"),
                                     "/debian/patches/series": Symlink("list")})
    for server in serve(tmp_path / "old"), serve(tmp_path / "new"):
        assert served_tree(server, program, ["a.c", "b.c"]) == {"b.c": TEXT}
        assert "debian/patches/fix changes it" in ask(server, program, "a.c").text


@pytest.mark.parametrize("suffix, text", [("deb", TEXT), ("ddeb", PATCHED)])
def test_ubuntu_has_its_own_series(serve, program, tmp_path, suffix, text):
    debian = {**quilt({}), **quilt({"fix": diff("a.c")}, series="ubuntu.series")}
    pool(tmp_path, program, debian, suffix=suffix)
    assert ask(serve(tmp_path), program, "a.c").body == text


def test_parts_are_known_by_their_digests(serve, program, tmp_path):
    dsc = pool(tmp_path / "pool", program, version="2:1.0-1")
    dsc.write_bytes(b"-----BEGIN PGP SIGNED MESSAGE-----\r\nHash: SHA256\r\n\r\n"
                    + dsc.read_bytes().replace(b"\n", b"\r\n")
                    + b"\r\n-----BEGIN PGP SIGNATURE-----\r\n\r\nVersion: 9\r\n")
    part = tmp_path / "pool/sample_1.0-1.debian.tar.xz"
    right = part.rename(tmp_path / part.name)
    make_tar(part, quilt({}))
    answer = ask(serve(tmp_path / "pool"), program, "a.c")
    assert answer.status == 404
    assert f"{part.name} is missing, damaged or has another SHA-256" in answer.text
    assert ask(serve(tmp_path / "pool", right), program, "a.c").body == PATCHED


def test_another_revision_is_never_used(serve, program, tmp_path):
    pool(tmp_path, program)
    make_dbgsym(tmp_path, program, "1.0-2")
    assert ask(serve(tmp_path), program, "a.c").status == 404


@pytest.mark.parametrize("old, new, reason", [
    ("3.0 (quilt)", "3.0 (git)", "source format 3.0 (git) is not supported"),
    ("3.0 (quilt)", "3.0 (native)", "do not fit format 3.0 (native)"),
    ("Checksums-Sha256", "Other", "no Checksums-Sha256"),
    ("Source", "Other", "no Source"),
    ("Source:", "Source", "it has no colon"),
])
def test_a_bad_dsc_is_a_problem(serve, program, tmp_path, old, new, reason):
    dsc = pool(tmp_path, program)
    dsc.write_text(dsc.read_text().replace(old, new))
    (problem,) = serve(tmp_path).api("/problems")["items"]
    assert reason in problem["reason"]


@pytest.mark.parametrize("room", ["1G", "1"])
def test_a_patched_text_is_a_file_like_any_other(serve, program, tmp_path, room):
    dsc = pool(tmp_path, program)
    server = serve("--store-size", room, tmp_path)
    whole = ask(server, program, "a.c")
    assert (whole.body, whole.headers["X-DEBUGINFOD-ARCHIVE"]) == (PATCHED, str(dsc))
    assert ask(server, program, "a.c", {"Range": "bytes=8-11"}).body == b"five"
    assert ask(server, program, "a.c", {"If-None-Match": whole.headers["ETag"]}).status == 304
    assert whole.headers["ETag"] != ask(server, program, "b.c").headers["ETag"]


@pytest.mark.parametrize("top, name, path, text", [
    ("./obj", "../a.c", "a.c", PATCHED),
    ("./obj", "./a.c", "obj/a.c", PATCHED),
    ("./obj", "a.c", "obj/a.c", None),
    ("/build/sample-Xy12/sample-1.0", "a.c", "build/sample-Xy12/sample-1.0/a.c", PATCHED),
    ("/usr/src/sample-1.0-1", "a.c", "usr/src/sample-1.0-1/a.c", PATCHED),
    ("/home/me/sample", "a.c", "home/me/sample/a.c", PATCHED),
    ("/build/sample-1.0", "sample/a.c", "build/sample-1.0/sample/a.c", None),
    (".", "/usr/include/sample/a.c", "usr/include/sample/a.c", None),
])
def test_where_the_top_of_the_tree_is(serve, tmp_path, top, name, path, text):
    program = program_naming(tmp_path / "build", [name], top)
    pool(tmp_path / "pool", program)
    server = serve(tmp_path / "pool")
    assert served_tree(server, program, [path]).get(path) == text
    assert b"does not name" not in ask(server, program, path).body


@pytest.mark.parametrize("folders, text", [(["src"], PATCHED), (["src", "old"], None)])
def test_a_build_may_map_a_subfolder_to_the_dot(serve, tmp_path, folders, text):
    units = {"main.c": b"int main(void) { return 0; }\n", "two.c": b'#line 1 "a.c"\nint a;\n'}
    write_files(tmp_path / "build", units)
    program = compile_program(tmp_path / "build", *units, f"-fdebug-prefix-map={tmp_path}/build=.")
    files = {f"{folder}/{name}": TEXT for folder in folders for name in (*units, "a.c")}
    make_dsc(tmp_path / "pool", {"orig.tar.gz": in_top({**files, "other/main.c": b""}),
                                 "debian.tar.gz": quilt({"fix": diff("src/a.c")})})
    make_dbgsym(tmp_path / "pool", program)
    assert served_tree(serve(tmp_path / "pool"), program, ["a.c"]).get("a.c") == text


def test_gdb_lists_from_what_dpkg_source_builds(serve, tmp_path):
    tree, main = tmp_path / "sample-1.0", b"int main(void)\n{\n\treturn 0; /* upstream */\n}\n"
    make_tar(tmp_path / "pool/sample_1.0.orig.tar.gz", in_top({"main.c": main}))
    write_files(tree, {
        "main.c": main.replace(b"upstream", b"the mark"),
        "debian/source/format": b"3.0 (quilt)\n",
        "debian/control": b"Source: sample\n\nPackage: sample\nArchitecture: any\n",
        "debian/changelog": b"sample (1.0-1) unstable; urgency=low\n\n  * New.\n\n"
                            b" -- Tests <tests@example.org>  Mon, 01 Jan 2024 00:00:00 +0000\n"})
    run("dpkg-source", "--auto-commit", "-b", tree, cwd=tmp_path / "pool")
    run("gcc", "-g", "-Wl,--build-id", f"-fdebug-prefix-map={tree}=/nowhere/sample-1.0", "main.c",
        "-o", "../full", cwd=tree)
    make_dbgsym(tmp_path / "pool", Program(tmp_path / "full", build_id_of(tmp_path / "full")))
    run("strip", tmp_path / "full", "-o", tmp_path / "stripped")
    url = serve(tmp_path / "pool").url
    assert "the mark" in gdb("list main", file=tmp_path / "stripped", url=url).stdout


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    folder = tmp_path_factory.mktemp("module")
    program_naming(folder, ["a.c", "b.c", "rt.c"])
    run("gcc", "-g", "-r", "-nostdlib", "-Wl,--build-id", "unit.c", "-o", "m.ko",
        f"-fdebug-prefix-map={folder}=debian/build/build_amd64", cwd=folder)
    return Program(folder / "m.ko", build_id_of(folder / "m.ko"))


REAL_TIME = diff("b.c") + diff("rt.c", b"@@ -0,0 +1 @@\n+rt\n")


@pytest.mark.parametrize("source", ["dsc", "linux-source", "both"])
@pytest.mark.parametrize("flavour, texts", [
    ("amd64", {"a.c": PATCHED, "b.c": TEXT}),
    ("rt-amd64", {"a.c": PATCHED, "b.c": PATCHED, "rt.c": b"rt\n"}),
])
def test_a_real_time_kernel_gets_its_patches(serve, module, tmp_path, source, flavour, texts):
    folder = tmp_path / "pool"
    make_dbgsym(folder, module, member=f"/usr/lib/debug/lib/modules/6.1.0-9-{flavour}/m.ko")
    members = {"/usr/src/linux-source-6.1.tar.xz": make_tar(
        tmp_path / "tree.tar.xz", in_top({"a.c": PATCHED, "b.c": TEXT}, "/linux-source-6.1"))}
    if source == "linux-source":
        members["/usr/src/linux-patch-6.1-rt.patch.xz"] = run(
            "xz", input=REAL_TIME, text=False).stdout
    else:
        make_dsc(folder, {"orig.tar.xz": in_top({"a.c": TEXT, "b.c": TEXT}), "debian.tar.xz": {
            **quilt({"fix": diff("a.c")}), **quilt({"rt": REAL_TIME}, "patches-rt")}})
    if source != "dsc":
        make_deb(folder / "source.deb", members, "none", "linux-source-6.1", "1.0-1",
                 {"Source": "sample"})
    assert served_tree(serve(folder), module, ["a.c", "b.c", "rt.c"]) == texts
