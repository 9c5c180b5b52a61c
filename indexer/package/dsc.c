#include "indexer/package/dsc.h"

#include <ctype.h>
#include <stdio.h>

#include "base/text.h"
#include "base/workspace.h"

#define DSC_SIZE_MAX (4 * MIB)

bool dsc_read(struct region dsc, struct deb822 *fields, struct error *err)
{
	if (dsc.size > DSC_SIZE_MAX)
		return fail(err, ERR_LIMIT, "a .dsc may have %s", text_of_size(DSC_SIZE_MAX).text);

	AUTO_FREE char *text = calloc(1, dsc.size + 1);

	if (!text)
		return fail_no_memory(err);
	if (!region_read(dsc, 0, text, dsc.size, err))
		return false;

	struct bytes_reader in = bytes_reader_over(deb822_without_signature(BYTES_OF_TEXT(text)));
	return deb822_read_first(fields, &in.reader, err) ||
	       fail_within(err, "the fields of the .dsc");
}

static bool read_parts(const char *field, struct debian_part_array *parts, struct error *err)
{
	AUTO_FREE char *text = strdup(field);

	if (!text)
		return fail_no_memory(err);
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		struct debian_part part = { 0 };

		if (!*line || text_ends_with(line, ".asc"))
			continue;
		if (sscanf(line, " %64[0-9a-fA-F]%*[ \t]%*[0-9] %255s", part.sha256, part.name) !=
			    2 ||
		    strlen(part.sha256) != sizeof part.sha256 - 1)
			return fail(err, ERR_BAD_INPUT, "malformed line in Checksums-Sha256:%.200s",
				    line);
		if (debian_role_of(part.name) == DEBIAN_NO_PART)
			return fail(err, ERR_BAD_INPUT, "%s is no part of a source package",
				    part.name);
		for (char *digit = part.sha256; *digit; digit++)
			*digit = (char)tolower(*digit);
		array_push(parts, part);
	}
	return array_check(parts, err);
}

bool dsc_list_parts(const struct deb822 *fields, struct debian_part_array *parts, struct error *err)
{
	const char *checksums = deb822_get(fields, "Checksums-Sha256");
	const char *stated = deb822_get(fields, "Format"), *format = *stated ? stated : "1.0";
	size_t counts[DEBIAN_DIFF + 1] = { 0 };

	bool is_old = text_equal(format, "1.0"), is_quilt = text_equal(format, "3.0 (quilt)");
	if (!is_old && !is_quilt && !text_equal(format, "3.0 (native)"))
		return fail(err, ERR_UNSUPPORTED, "source format %.32s is not supported", format);
	if (!*checksums)
		return fail(err, ERR_BAD_INPUT, "the .dsc has no Checksums-Sha256 field");
	if (!read_parts(checksums, parts, err))
		return false;
	ARRAY_FOREACH(part, parts)
		counts[debian_role_of(part->name)]++;
	if (counts[DEBIAN_MAIN_TARBALL] != 1 || counts[DEBIAN_TARBALL] != is_quilt ||
	    counts[DEBIAN_DIFF] > is_old || (counts[DEBIAN_COMPONENT] && !is_quilt))
		return fail(err, ERR_BAD_INPUT, "the files that it lists do not fit format %s",
			    format);
	return true;
}
