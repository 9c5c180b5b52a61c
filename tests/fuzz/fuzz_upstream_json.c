/* An upstream server's answer, as a worker reads it and as the server then merges it. */
#include "tests/fuzz/fuzz.h"

#include "service/upstream/upstream_files.h"
#include "service/upstream/upstream_hits.h"
#include "service/upstream/upstream_kernels.h"

enum {
	LIMIT = 3
};

static void merge(enum upstream_json kind, cJSON *answer)
{
	struct respondent twins[] = {
		{ .answer = cJSON_Duplicate(answer, true), .kernels = answer },
		{ .answer = cJSON_Duplicate(answer, true), .kernels = answer }
	};
	struct inquiry inquiry = { .respondents = { twins, COUNT_OF(twins) } };
	AUTO_ARRAY struct merged_kernel_array kernels = { 0 };
	AUTO_JSON cJSON *list = cJSON_CreateObject();
	struct error err;
	struct page page;

	if (!page_init(&page, NULL, NULL, list, &err))
		abort();
	page.room = LIMIT;
	if (kind == UPSTREAM_KERNELS &&
	    !kernels_merge(&inquiry, &(struct kernel){ 0 }, NULL,
			   &(struct kernel_status_array){ 0 }, &kernels, &err))
		abort();
	if (kind == UPSTREAM_FILES &&
	    !files_merge(&inquiry, &(struct file_list_filter){ .part = "abcd" },
			 &(struct file_list_place){ 0 }, LIMIT, list, &err))
		abort();
	if (kind == UPSTREAM_HITS && !hits_merge(&inquiry, "queue", NULL, &page, &err))
		abort();
	if (cJSON_GetArraySize(json_get(list, "items")) > LIMIT)
		abort();
	identity_of_item(list_first_item(list));
	cJSON_Delete(twins[0].answer);
	cJSON_Delete(twins[1].answer);
	cJSON_Delete(inquiry.silent);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (enum upstream_json kind = 0; kind < UPSTREAM_JSON_COUNT; kind++) {
		AUTO_JSON cJSON *answer = NULL;
		struct error err;

		if (upstream_json_read(kind, BYTES(data, size), &answer, &err))
			merge(kind, answer);
	}
	return 0;
}
