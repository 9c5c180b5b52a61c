/*
 * The payload of version 6 rpms, and of older ones with a file of 4 GiB or more. An entry is
 * "07070X", the file's number in the rpm header as eight hexadecimal digits, and its bytes, each
 * part padded to four bytes. An ordinary cpio trailer ends it. libarchive cannot read this.
 */
#pragma once

#include "base/file.h"
#include "indexer/package/rpm_files.h"

/* It must not be moved. A zeroed struct may be given to stripped_cpio_fini(). */
struct stripped_cpio {
	struct reader contents; /* of the current entry */
	uint64_t offset;        /* in the payload, of the next byte */
	uint64_t left;          /* of the current entry */

	struct reader *payload; /* borrowed */
	struct rpm_header header;
	struct rpm_file_array files;
};

struct stripped_entry {
	const struct rpm_file *file;   /* NULL after the last */
	const struct rpm_file *holder; /* the hard link that has the bytes, if that is another */
};

bool stripped_cpio_has_magic(struct bytes head);

/* `payload` reads the decompressed payload of `package`. */
MUST_CHECK bool stripped_cpio_init(struct stripped_cpio *cpio, struct region package,
				   struct reader *payload, struct error *err);
void stripped_cpio_fini(struct stripped_cpio *cpio);

MUST_CHECK bool stripped_cpio_next(struct stripped_cpio *cpio, struct stripped_entry *entry,
				   struct error *err);
