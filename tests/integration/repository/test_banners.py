"""The index of banners has nothing downloaded."""

from tests.support.programs import relinfo


def test_kernels_that_would_take_a_download_are_only_counted(serve, apt, mirror, kernel):
    def counts():
        before = mirror.requests("/pool/")
        found = server.api("/isf/banners.json")["kernels"]
        server.wait_for_scans(1)
        assert mirror.requests("/pool/") == before
        return {key: count for key, count in found.items() if count}

    apt.add_kernel(kernel, Build_Ids=f"{kernel.vmlinux.build_id} {kernel.module.build_id}")
    apt.publish()
    server = serve("--repository", apt.line(mirror.url))
    assert counts() == {"unfetched": 1}

    relinfo("isf", "--server", server.url, kernel.release, "-o", "/dev/null")
    server.wait_for_scans(1)
    counts()
    assert counts() == {"listed": 1}
    server.delete_store()
    assert counts() == {"unfetched": 1}
