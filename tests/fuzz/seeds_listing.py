import gzip
import tempfile
from pathlib import Path

from tests.support.indexer.packages import make_rpm
from tests.support.service.repositories import AptRepository, Signer, publish_rpms

SOURCES = f"Package: a\nBinary: a, b\nVersion: 1\nChecksums-Sha256:\n {'0' * 64} 1 a_1.dsc\n"
METALINK = f'<metalink><hash>{"0" * 64}</hash><url>http://example.org/a</url></metalink>'


def write(folder):
    with tempfile.TemporaryDirectory() as temporary, Signer() as signer:
        root = Path(temporary)
        apt = AptRepository(root, signer)
        apt.add("linux-image-6.1.0-9-amd64", {}, Build_Ids="0011", Source="linux-signed (1)",
                Built_Using="linux (= 2)", Depends="linux-image-6.1.0-9-amd64-unsigned")
        apt.publish(forms=["", "xz"], by_hash=True)
        rpm = make_rpm(root / "a.rpm", {"/a": b""}, name="kernel-rt-core",
                       provides=["kernel-uname-r = 1-1", "debuginfo(build-id) = 0011"])
        signer.sign_rpm(rpm)
        publish_rpms(root)
        seeds = {
            0: (apt.top / "main/binary-amd64/Packages").read_bytes(),
            1: gzip.decompress(next(root.glob("repodata/*primary.xml.gz")).read_bytes()),
            2: (apt.top / "InRelease").read_bytes(),
            3: (root / "repodata/repomd.xml").read_bytes(),
            4: METALINK.encode(),
            5: signer.armored.read_bytes(),
            6: rpm.read_bytes(),
            8: SOURCES.encode(),
        }
    for kind, contents in seeds.items():
        (folder / str(kind)).write_bytes(bytes([kind]) + contents)
