"""Building the indexes of Debian's kernel, and whether they answer as its DWARF does."""

import json
import tempfile

from tests.bench import debian
from tests.bench.kernel import File, hundred_modules, modules, vmlinux
from tests.bench.many_kernels import INDEX_SUFFIX
from tests.bench.queries import text_addresses
from tests.bench.results import Results, cpu_seconds
from tests.bench.servers import Client, Running, cpu_seconds_of


def peers_seconds() -> float:
    script = """
        pahole -J --btf_encode_detached=base "$0"
        llvm-gsymutil-19 --convert "$0" --quiet -o gsym
        while read -r file; do
            pahole -J --btf_base=base --btf_encode_detached=btf "$file"
            llvm-gsymutil-19 --convert "$file" --quiet -o gsym 2>log ||
                grep -q 'no functions to encode' log
        done"""
    with tempfile.TemporaryDirectory(dir=debian.CACHE) as folder:
        names = "".join(f"{module.path}\n" for module in modules())
        return cpu_seconds("sh", "-ec", script, vmlinux().path, input=names, cwd=folder)


def all_items(client: Client, route: str) -> list[dict]:
    items, cursor = [], ""
    while cursor is not None:
        page = json.loads(client.read(f"{route}?limit=10000" + (cursor and f"&cursor={cursor}")))
        items += page["items"]
        cursor = page["next"]
    return items


def answers_about(client: Client, file: File) -> dict[str, object]:
    """Every list and every layout, and the lines of some addresses."""
    top = f"/api/v1/buildid/{file.build_id}"
    answers = {name: all_items(client, f"{top}/{name}")
               for name in ["units", "types", "functions", "variables"]}
    for each in answers["types"]:
        route = f"{top}/types/{each['kind']}/-?id={each['id']}"
        answers[route] = client.read(route)
    request = {"modules": [{"build_id": file.build_id}],
               "addresses": text_addresses(0, 100_000 if file == vmlinux() else 1000, file)}
    answers["addresses"] = client.read("/api/v1/symbolize", json.dumps(request))
    return answers


def build_and_compare(results: Results) -> None:
    files, package = [vmlinux(), *hundred_modules()], debian.kernel_as_zstd().parent
    with Running(True, package) as server:
        server.wait_for_scan(interval=0.02)
        start = cpu_seconds_of(server.process.pid)
        memory = server.wait_for_background()
        seconds = cpu_seconds_of(server.process.pid) - start
        size = sum(path.stat().st_size for path in server.state.rglob(f"*{INDEX_SUFFIX}"))
        indexed = [answers_about(Client(), file) for file in files]
        assert server.index_requests("hit") and not server.index_requests("miss")
    with Running(True, "--disable-search", "--disable-indexes", package) as server:
        server.wait_for_scan()
        for file, answers in zip(files, indexed):
            from_dwarf = answers_about(Client(), file)
            differing = [key for key in from_dwarf if from_dwarf[key] != answers.get(key)]
            assert not differing, f"{file.path}: {len(differing)} differ, such as {differing[0]}"
        assert not server.index_requests("hit")
    print(f"  the same both ways: {sum(map(len, indexed)):,} answers about {len(files)} files")

    work = "building a kernel's indexes, CPU time"
    results.add(work, "s", "ours", seconds)
    results.add(work, "s", "llvm-gsymutil and `pahole -J`", peers_seconds())
    results.add("memory for that", "MB", "ours", memory / 1e6)
    results.add("memory for that", "MB", "the limit", 1000)
    results.add("their size", "MB", "ours", size / 1e6)
    elf_size = sum(file.path.stat().st_size for file in [vmlinux(), *modules()])
    results.add("their size", "MB", "the ELF files", elf_size / 1e6)
