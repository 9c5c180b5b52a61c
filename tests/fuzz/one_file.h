/* For targets whose input is the file that they ask about. */
#pragma once

#include "tests/fuzz/addresses.h"

static inline void one_file_fini(struct sole_file *file)
{
	subject_release(file->subject);
}

/* `parameters` is a JSON object, to which "build_id" is added. The answer is dropped. */
static inline void one_file_ask(struct sole_file *file, query_handler *handler,
				const char *parameters, const char *body)
{
	AUTO_JSON cJSON *given = cJSON_Parse(parameters);
	AUTO_JSON cJSON *answer = cJSON_CreateObject();
	struct query query = { &file->catalog, &fuzz_workspace, given, BYTES(body, strlen(body)),
			       answer };
	struct error err;

	/* Questions open the file again by the id that it claims. */
	file->subject->identity.build_id = (struct build_id){ .size = 1 };
	json_add_build_id(given, "build_id", &file->subject->identity.build_id);
	handler(&query, &err);
	buffer_fini(&query.text);
}
