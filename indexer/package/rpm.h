/* An rpm file: a lead, a signature header, the main header, and the compressed cpio payload. */
#pragma once

#include "base/cursor.h"
#include "base/stream.h"

/* The numbers are those of rpm's format manual. */
enum rpm_tag {
	/* Of the signature header. */
	RPM_TAG_DSA_OF_HEADER = 267,
	RPM_TAG_RSA_OF_HEADER = 268,
	RPM_TAG_RSA_OF_ALL = 1002,
	RPM_TAG_DSA_OF_ALL = 1005,

	/* Of the main header. */
	RPM_TAG_NAME = 1000,
	RPM_TAG_VERSION = 1001,
	RPM_TAG_RELEASE = 1002,
	RPM_TAG_PATCHES = 1019,
	RPM_TAG_FILE_SIZES = 1028,
	RPM_TAG_FILE_MODES = 1030,
	RPM_TAG_FILE_MTIMES = 1034,
	RPM_TAG_FILE_FLAGS = 1037,
	RPM_TAG_SOURCE_RPM = 1044,
	RPM_TAG_PROVIDE_NAMES = 1047,
	RPM_TAG_FILE_DEVICES = 1095,
	RPM_TAG_FILE_INODES = 1096,
	RPM_TAG_PROVIDE_VERSIONS = 1113,
	RPM_TAG_DIR_INDEXES = 1116,
	RPM_TAG_BASE_NAMES = 1117,
	RPM_TAG_DIR_NAMES = 1118,
	RPM_TAG_LONG_FILE_SIZES = 5008,
	RPM_TAG_PAYLOAD_DIGEST = 5092,
};

/* A zeroed struct is empty. */
struct rpm_header {
	struct region place; /* all of it, in the package */
	struct bytes index, data;
	struct buffer storage;
};

/* The values of one tag, to be read in order. They borrow from the header. */
struct rpm_values {
	struct cursor cursor; /* fails on a value that is missing, or is of the other kind */
	uint32_t count;       /* those left; 0 if the header lacks the tag */
	unsigned width;       /* of a number; 0 for strings */
};

bool rpm_has_magic(struct bytes head);

MUST_CHECK bool rpm_find_payload(struct region package, struct region *payload, struct error *err);

/* The main header; and the signature header, which has the same form. */
MUST_CHECK bool rpm_header_init(struct rpm_header *header, struct region package,
				struct error *err);
MUST_CHECK bool rpm_signatures_init(struct rpm_header *header, struct region package,
				    struct error *err);
void rpm_header_fini(struct rpm_header *header);

struct rpm_values rpm_header_values(const struct rpm_header *header, enum rpm_tag tag);

/* The value of a binary tag; empty if there is none. */
struct bytes rpm_header_blob(const struct rpm_header *header, enum rpm_tag tag);

/* On failure these give 0 and "". */
uint64_t rpm_next_number(struct rpm_values *values);
const char *rpm_next_string(struct rpm_values *values);
