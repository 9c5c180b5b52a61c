/*
 * DIR/.relinfo-export, which lets an export skip the files that an earlier one has read. Format 1
 * is text: the line "relinfo-export 1 VIEW", then a line for each file that was done, with the
 * RELOCATOR_VERSION that did it and a digest of its path, size and time. What another version did
 * counts as not done. The record may be published, so it names no path.
 */
#pragma once

#include "base/key_map.h"
#include "relocator/view.h"

struct export_record {
	int fd;
	struct key_map done; /* whose keys are the digests */
};

/* Waits for any other export into `dir`. A tree of another view, or a newer format, is refused. */
MUST_CHECK bool export_record_init(struct export_record *record, const char *dir, enum view view,
				   struct error *err);
void export_record_fini(struct export_record *record);

bool export_record_has(const struct export_record *record, const char *path, struct stamp stamp);
MUST_CHECK bool export_record_add(struct export_record *record, const char *path,
				  struct stamp stamp, struct error *err);
