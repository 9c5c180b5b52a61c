#include "indexer/source_rpm.h"

#include "base/text.h"

bool source_rpm_split(char *file, const char **version)
{
	/* Only the name may hold a dash. */
	char *release = strrchr(file, '-');
	char *name_end = release ? memrchr(file, '-', (size_t)(release - file)) : NULL;
	const char *suffix = text_ends_with(file, ".nosrc.rpm") ? ".nosrc.rpm" : ".src.rpm";

	if (!name_end || !text_ends_with(release, suffix))
		return false;
	release[strlen(release) - strlen(suffix)] = *name_end = 0;
	*version = name_end + 1;
	return true;
}
