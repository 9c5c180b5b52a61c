/* For targets whose input is the file that they ask about. */
#pragma once

#include "inspector/query.h"
#include "tests/fuzz/fuzz.h"

/* A catalog of one file, which has every name and every build id that starts with an even byte. */
struct one_file {
	struct catalog catalog;
	struct debug_file *file;
};

static inline bool one_file_open(struct catalog *self, const struct build_id *id, enum role role,
				 struct debug_file **out, struct error *err)
{
	*out = ((struct one_file *)self)->file;
	return id->data[0] % 2 == 0 || fail(err, ERR_NOT_FOUND, "no such file");
}

static inline bool one_file_find(struct catalog *self, const struct file_filter *filter,
				 struct identity_array *identities, struct error *err)
{
	return array_add(identities, err, (struct identity){ .build_id.size = 1 });
}

/* The file stands for its own .dwo, as with -gsplit-dwarf=single. */
static inline bool one_file_open_split(struct catalog *self, const struct split_request *request,
				       int *fd, uint64_t *size, struct error *err)
{
	const struct elf_image *image = &((struct one_file *)self)->file->image;

	*fd = fuzz_file(image->data, image->size).fd;
	*size = image->size;
	return true;
}

/* The file is NULL if the bytes are not ELF. */
static inline struct one_file one_file_of(const uint8_t *data, size_t size)
{
	struct one_file file = { { one_file_open, one_file_find, one_file_open_split } };
	struct error err;

	if (debug_file_new(fuzz_file(data, size).fd, size, &(struct identity){ 0 }, &fuzz_workspace,
			   &file.file, &err))
		identity_read(&file.file->image, "input", &file.file->identity);
	return file;
}

static inline void one_file_fini(struct one_file *file)
{
	debug_file_release(file->file);
}

/* `parameters` is a JSON object, to which "build_id" is added. The answer is dropped. */
static inline void one_file_ask(struct one_file *file, query_handler *handler,
				const char *parameters, const char *body)
{
	AUTO_JSON cJSON *given = cJSON_Parse(parameters);
	AUTO_JSON cJSON *answer = cJSON_CreateObject();
	struct query query = { &file->catalog, &fuzz_workspace, given, BYTES_OF_TEXT(body),
			       answer };
	struct error err;

	/* Questions open the file again by the id that it claims. */
	file->file->identity.build_id = (struct build_id){ .size = 1 };
	json_add_build_id(given, "build_id", &file->file->identity.build_id);
	handler(&query, &err);
	buffer_fini(&query.text);
}
