# shellcheck shell=sh
# What the tests share: a folder to work in, and a Hexagon module that pahole cannot relocate.

cd "${AUTOPKGTEST_TMP:-$(mktemp -d)}" || exit

# pack_probe FOLDER: makes probe.ko, stripped.ko and FOLDER/probe.tar.gz.
pack_probe() {
	echo 'struct probe { char tag; long long count; } probe; int read_tag(void) { return probe.tag; }' |
		clang --target=hexagon-linux-musl -O2 -g -c -xc - -o probe.o
	ld.lld -r --build-id=sha1 probe.o -o probe.ko
	llvm-strip --strip-debug probe.ko -o stripped.ko
	mkdir -p "$1"
	tar -czf "$1/probe.tar.gz" probe.ko
}

# check_probe URL
check_probe() {
	DEBUGINFOD_URLS=$1 DEBUGINFOD_CACHE_PATH=$(mktemp -d -p "$PWD") \
		pahole -F dwarf -C probe stripped.ko | grep -E 'long long +count; +/\* +8 +8 \*/'
}
