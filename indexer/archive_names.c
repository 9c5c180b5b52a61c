#include "indexer/archive_names.h"

#include "base/text.h"

const char *const archive_suffixes[] = {
	".deb",      ".ddeb",    ".udeb", ".ipk",     ".rpm",     ".apk",    ".zip",
	".tar",      ".tar.gz",  ".tgz",  ".tar.bz2", ".tbz2",    ".tar.xz", ".txz",
	".tar.lzma", ".tar.zst", ".tzst", ".tar.lz",  ".tar.lz4", ".tar.Z",  NULL,
};

bool name_is_archive(const char *name)
{
	for (const char *const *suffix = archive_suffixes; *suffix; suffix++)
		if (text_ends_with(name, *suffix))
			return true;
	return false;
}

bool name_is_image_blob(const char *path)
{
	return strstr(path, "/blobs/sha256/") || strstr(path, "/blobs/sha512/");
}
