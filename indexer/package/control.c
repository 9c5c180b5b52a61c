#include "indexer/package/control.h"

#include <strings.h>

#include "base/text.h"
#include "indexer/package/deb.h"
#include "indexer/package/walk.h"

/* Room for the checksums of a million files, which may come before the control file. */
static const struct limits control_limits = { .package_size = 128 * MIB, .members = 1000 };

bool control_read(struct region deb, struct buffer *control, struct error *err)
{
	struct walk_budget budget = { .limits = &control_limits };
	struct buffer_writer out = buffer_writer_to(control);
	AUTO(walk_free) struct walk *walk = NULL;
	struct walk_entry entry;
	struct region part;

	if (!deb_find_part(deb, "control.tar", &part, err) ||
	    !walk_new(part, 1, &budget, &walk, err))
		return false;
	while (walk_next(walk, &entry, err)) {
		if (!entry.name)
			return fail(err, ERR_BAD_INPUT, "the package has no control file");
		if (text_equal(entry.name, "/control"))
			return reader_copy(entry.contents, UINT64_MAX, &out.writer, err);
	}
	return fail_within(err, "control.tar");
}

struct bytes control_field(const char *control, const char *name)
{
	size_t length = strlen(name);

	for (const char *line = control, *end; *line; line = *end ? end + 1 : end) {
		end = strchrnul(line, '\n');
		while (*end && (end[1] == ' ' || end[1] == '\t'))
			end = strchrnul(end + 1, '\n');
		if (strncasecmp(line, name, length) == 0 && line[length] == ':') {
			const char *value = line + length + 1;

			value += strspn(value, " \t");
			return BYTES(value, (size_t)(end - value));
		}
	}
	return NO_BYTES;
}
