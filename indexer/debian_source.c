#include "indexer/debian_source.h"

#include <ctype.h>

#include "base/text.h"

/* Where ".tar.EXT" starts, for a compressor that dpkg-source takes; or NULL. */
static const char *tarball_suffix(const char *name)
{
	static const char *const suffixes[] = { ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.lzma" };

	for (size_t i = 0; i < COUNT_OF(suffixes); i++)
		if (text_ends_with(name, suffixes[i]))
			return name + strlen(name) - strlen(suffixes[i]);
	return NULL;
}

struct bytes debian_component_of(const char *name)
{
	const char *end = tarball_suffix(name);
	const char *dot = end ? memrchr(name, '.', (size_t)(end - name)) : NULL;

	if (!dot || !text_starts_with(dot, ".orig-"))
		return NO_BYTES;
	dot += strlen(".orig-");
	return BYTES(dot, (size_t)(end - dot));
}

enum debian_role debian_role_of(const char *path)
{
	const char *name = text_base_name(path), *end = tarball_suffix(name);
	const char *version = name + strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789+.-");

	if (version == name || *version != '_' || !isdigit((uint8_t)version[1]) ||
	    strchr(version + 1, '_'))
		return DEBIAN_NO_PART;
	if (!end)
		return text_ends_with(name, ".diff.gz") ? DEBIAN_DIFF : DEBIAN_NO_PART;
	if (debian_component_of(name).size)
		return DEBIAN_COMPONENT;

	const char *dot = memrchr(name, '.', (size_t)(end - name));
	return dot && text_starts_with(dot, ".debian.tar.") ? DEBIAN_TARBALL : DEBIAN_MAIN_TARBALL;
}
