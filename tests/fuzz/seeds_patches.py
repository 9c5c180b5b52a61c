HUNK = "@@ -1,3 +1,3 @@\n 1\n-2\n+two\n 3\n"
SEEDS = [
    f"--- a/a.c.orig\t2020\n+++ b/a.c\n{HUNK}@@ -7 +7 @@\n-3\n\\ No newline\n+4\n",
    f'--- "a/\\141.c"\n+++ /dev/null\n{HUNK}'.replace("\n", "\r\n"),
    f"diff --git a/b.c b/a.c\nrename from b.c\nrename to a.c\n--- a/b.c\n+++ b/a.c\n{HUNK}",
    "diff --git a/a.c b/a.c\nnew file mode 120000\nGIT binary patch\n",
    "--- /dev/null\n+++ b/debian/patches/p\n@@ -0,0 +1,3 @@\n"
    "+--- a/a.c\n++++ b/a.c\n+@@ -0,0 +0,0 @@\n",
    "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\nFormat: 3.0 (quilt)\nChecksums-Sha256:\n"
    + "".join(f" {'ab' * 32} 1 a_1.{part}.tar.xz\n" for part in ("orig", "orig-b", "debian"))
    + "-----BEGIN PGP SIGNATURE-----\n",
]


def write(folder):
    for number, seed in enumerate(SEEDS):
        (folder / f"seed-{number}").write_bytes(seed.encode())
