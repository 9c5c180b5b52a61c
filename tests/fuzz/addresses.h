/* What the targets for symbolize and oops share. */
#pragma once

#include "inspector/query.h"
#include "tests/fuzz/fuzz.h"

/* One file, which has every name and every build id that starts with an even byte. */
struct sole_file {
	struct catalog catalog;
	struct subject *subject;
};

static inline bool open_sole_file(struct catalog *self, const struct build_id *id, enum role role,
				  struct subject **out, struct error *err)
{
	*out = ((struct sole_file *)self)->subject;
	return id->data[0] % 2 == 0 || fail(err, ERR_NOT_FOUND, "no such file");
}

static inline bool find_sole_file(struct catalog *self, const struct file_filter *filter,
				  struct buffer *identities, struct error *err)
{
	buffer_append(identities, &(struct identity){ .build_id.size = 1 },
		      sizeof(struct identity));
	return buffer_check(identities, err);
}

/* Takes over the descriptor. The subject is NULL if the file is not ELF. */
static inline struct sole_file sole_file_of(struct region file)
{
	struct sole_file sole = { { open_sole_file, find_sole_file } };
	struct error err;

	if (subject_new(file.fd, file.size, &(struct identity){ 0 }, &fuzz_workspace, &sole.subject,
			&err))
		identity_read(&sole.subject->image, "input", &sole.subject->identity);
	return sole;
}

/* Asks about the fuzzer's own program, which has symbols and DWARF. */
static inline void ask_about_self(query_handler *handler, struct bytes text)
{
	static struct sole_file self;
	AUTO_JSON cJSON *answer = cJSON_CreateObject();
	AUTO_BUFFER struct buffer body = { 0 };
	AUTO_BUFFER struct buffer printed = { 0 };
	struct stat status;
	struct error err;
	int fd;

	if (!self.subject && file_open("/proc/self/exe", &fd, &status, &err))
		self = sole_file_of((struct region){ fd, 0, (uint64_t)status.st_size });
	if (!self.subject)
		abort();
	buffer_append(&body, text.data, text.size);

	struct query query = { &self.catalog, &fuzz_workspace, NULL, buffer_bytes(&body), answer };
	if (handler(&query, &err) ? !json_print(answer, &printed, &err)
				  : err.kind != ERR_BAD_REQUEST && err.kind != ERR_TOO_LARGE)
		abort();
}
