#include "worker/jobs/query_job.h"

#include "inspector/warning.h"
#include "worker/jobs/remote_catalog.h"

static bool run_query(const struct query_job *head, struct query query, struct buffer *result,
		      struct error *err)
{
	AUTO_JSON cJSON *answer = query.answer = cJSON_CreateObject();
	bool done = CODE_RESOLVE(query_handler *, head->handler)(&query, err) &&
		    buffer_check(&query.text, err);
	AUTO_BUFFER struct buffer text = query.text;
	bool as_text = done && text.size;

	if (done && *head->warning)
		result_warn(answer, "%s", head->warning);
	buffer_truncate(result, 0);
	buffer_printf(result, "%c", as_text ? QUERY_TEXT : QUERY_JSON);
	if (as_text)
		buffer_append(result, text.data, text.size);
	return (as_text || json_print(answer, result, err)) && done;
}

bool run_query_job(struct worker *worker, struct message *job, struct error *err)
{
	SCOPED(remote_catalog_fini) struct remote_catalog remote = remote_catalog_of(worker);
	const char *input = buffer_text(&job->body);
	size_t length = strlen(input);
	AUTO_JSON cJSON *parameters = NULL;
	struct query_job head;
	bool done;

	if (!message_head(job, &head, sizeof head, err) ||
	    !json_parse(BYTES(input, length), &parameters, err))
		return false;
	if (head.no_indexes)
		remote.catalog.open_index = NULL;

	struct query query = {
		.catalog = &remote.catalog,
		.workspace = &worker->workspace,
		.parameters = parameters,
		.body = BYTES(input + length + 1, job->body.size - length - 1),
	};
	do
		done = run_query(&head, query, &worker->result, err);
	while (remote_catalog_drop_rejected(&remote) && !head.runs_once);
	return done;
}
