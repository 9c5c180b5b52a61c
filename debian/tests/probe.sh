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

# publish_probe FOLDER: an apt repository with probe.ko as a kernel's, signed by FOLDER/key.gpg.
publish_probe() {
	mkdir -p package/DEBIAN package/usr/lib/debug "$1"
	cp probe.ko package/usr/lib/debug
	printf '%s\n' 'Package: linux-image-6.1.0-1-probe-dbg' 'Version: 1' 'Architecture: all' \
		'Maintainer: none' 'Description: a probe' "Build-Ids: $(probe_id)" >package/DEBIAN/control
	dpkg-deb --build package "$1"
	(
		GNUPGHOME=$(mktemp -d) && export GNUPGHOME && cd "$1" || exit
		gpg --batch --passphrase= --quick-generate-key tests@example.org ed25519 sign never
		gpg --export -o key.gpg
		apt-ftparchive packages . >Packages
		release=$(apt-ftparchive release .)
		echo "$release" | gpg --batch --clearsign -o InRelease
		gpgconf --kill all
	)
}

probe_id() {
	llvm-readelf -n probe.ko | sed -n 's/.*Build ID: //p'
}

# check_probe URL
check_probe() {
	DEBUGINFOD_URLS=$1 DEBUGINFOD_CACHE_PATH=$(mktemp -d -p "$PWD") \
		pahole -F dwarf -C probe stripped.ko | grep -E 'long long +count; +/\* +8 +8 \*/'
}
