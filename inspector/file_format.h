/* Tells what a file is from its first bytes, looking through one layer of compression. */
#pragma once

#include "base/stream.h"

enum file_format {
	FORMAT_OTHER,
	FORMAT_ELF, /* but not a core dump */
	FORMAT_BOOT_IMAGE,
	FORMAT_ARCHIVE,
	FORMAT_FOREIGN_ARCHIVE, /* one that we cannot open */
	FORMAT_PDB,
	FORMAT_DAMAGED, /* compressed, and not even its start unpacks */
};

/* It must not be moved. */
struct format_probe {
	struct reader reader; /* gives the file from its start */
	enum file_format format;

	struct reader *source; /* borrowed */
	struct buffer seen;
	size_t replayed;
	struct error error; /* of `source` */
};

/* Fails only if `source` does, or memory. The probe must be zeroed, and finished in any case. */
MUST_CHECK bool format_probe_init(struct format_probe *probe, struct reader *source,
				  struct error *err);
void format_probe_fini(struct format_probe *probe);

MUST_CHECK bool file_format_of(struct region file, enum file_format *format, struct error *err);
