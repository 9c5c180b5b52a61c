#include "indexer/package/control.h"

#include "base/text.h"
#include "indexer/package/deb.h"
#include "indexer/package/walk.h"

/* Room for the checksums of a million files, which may come before the control file. */
static const struct limits control_limits = { .package_size = 128 * MIB, .members = 1000 };

bool control_read(struct region deb, struct deb822 *control, struct error *err)
{
	struct walk_budget budget = { .limits = &control_limits };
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
			return deb822_read_first(control, entry.contents, err) ||
			       fail_within(err, "the control file");
	}
	return fail_within(err, "control.tar");
}
