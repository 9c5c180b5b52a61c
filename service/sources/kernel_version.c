#include "service/sources/kernel_version.h"

#include <ctype.h>
#include <inttypes.h>

/* Returns what follows "6.1.9" or "6.1"; or NULL. */
static const char *parse_version(const char *text, struct kernel_version *out)
{
	char *end;

	*out = (struct kernel_version){ strtoull(text, &end, 10) };
	if (end == text || *end != '.')
		return NULL;
	out->patchlevel = strtoull(end + 1, &end, 10);
	if (*end == '.')
		out->sublevel = strtoull(end + 1, &end, 10);
	return end;
}

static bool same_series(struct kernel_version a, struct kernel_version b)
{
	return a.version == b.version && a.patchlevel == b.patchlevel;
}

/* Debian and Ubuntu call every 6.1.y "6.1.0-N". The version of Debian's package says which it is.
 */
static bool fits(struct kernel_version tree, const char *release, const char *package_version)
{
	struct kernel_version built, packaged;
	const char *rest = parse_version(release, &built);

	if (!rest)
		return true;
	if (!same_series(tree, built))
		return false;
	if (built.sublevel || *rest != '-' || !isdigit((uint8_t)rest[1]))
		return tree.sublevel == built.sublevel;
	return !parse_version(package_version, &packaged) || !same_series(packaged, built) ||
	       !packaged.sublevel || tree.sublevel == packaged.sublevel;
}

bool kernel_version_check(const struct source_search *search, struct region makefile, bool *is_top,
			  struct error *err)
{
	const char *release = search->debuginfo.elf.identity.release;
	AUTO_BUFFER struct buffer result = { 0 };
	struct kernel_version tree = { 0 };
	struct source_package source;

	if (!source_run_job(search, run_kernel_version_job, makefile, NO_BYTES, &result, err) ||
	    !index_read_provenance(search->finder->locator->index, &search->debuginfo.origin,
				   &source, err))
		return false;
	if (result.size == sizeof tree)
		memcpy(&tree, result.data, sizeof tree);
	*is_top = tree.version != 0;
	return !*is_top || fits(tree, release, source.version) ||
	       fail(err, ERR_NOT_FOUND,
		    "the tree on disk is Linux %" PRIu64 ".%" PRIu64 ".%" PRIu64
		    ", and the kernel is %s%s%s",
		    tree.version, tree.patchlevel, tree.sublevel, release,
		    *source.version ? " of version " : "", source.version);
}
