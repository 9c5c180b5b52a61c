#include "worker/pool/file_client.h"

#include "base/clock.h"
#include "indexer/digest.h"
#include "indexer/scan_records.h"

struct exchange {
	struct entry_sink *sink;
	struct store_key key; /* of `entry`, as the worker names it */
	struct stored entry;  /* in a scan, it waits here for its member's record */

	/* What an extraction or a conversion may make. */
	struct store_key target;
	const struct extraction_array *neighbours;

	/* For a scan. */
	struct spool *records;
	uint64_t key_namespace;
};

static void exchange_fini(struct exchange *exchange)
{
	stored_fini(&exchange->entry);
}

static bool was_asked_for(const struct exchange *exchange, const struct store_key *key)
{
	ARRAY_FOREACH(neighbour, exchange->neighbours) {
		if (!content_equal(neighbour->member.content, key->content))
			continue;

		struct store_key its = extraction_key(neighbour);
		if (store_key_equal(&its, key))
			return true;
	}
	return store_key_equal(&exchange->target, key);
}

static bool is_recorded(const struct exchange *exchange, struct bytes records)
{
	struct cursor c = cursor_over("records", records, false);

	for (struct scan_record record; scan_record_read(&c, &record);) {
		if (record.type != RECORD_ELF && record.type != RECORD_DWO_ID)
			continue;
		record.member.key_namespace = exchange->key_namespace;

		enum view view = record.type == RECORD_ELF ? view_likely(&record.elf.identity)
							   : VIEW_ORIGINAL;
		struct store_key its = extraction_key(&(struct extraction){ record.member, view });
		if (store_key_equal(&its, &exchange->key))
			return true;
	}
	return false;
}

/* An entry without its record is dropped: that also happens if the member fails a later step. */
static bool take_records(struct exchange *exchange, struct bytes records, struct error *err)
{
	if (exchange->sink && exchange->entry.fd >= 0 && is_recorded(exchange, records))
		exchange->sink->take(exchange->sink, &exchange->key, &exchange->entry);
	stored_fini(&exchange->entry);
	return writer_write(&exchange->records->writer, records, err);
}

static bool take_entry(struct exchange *exchange, struct message *message, struct error *err)
{
	if (!exchange->records && !was_asked_for(exchange, &exchange->key))
		return fail(err, ERR_CRASHED, "the worker made a file that it was not asked for");
	if (!stored_init(&exchange->entry, TAKE_FD(message->fd), &exchange->key, err))
		return false;
	if (!exchange->records) {
		exchange->sink->take(exchange->sink, &exchange->key, &exchange->entry);
		stored_fini(&exchange->entry);
	}
	return true;
}

/* The wait for the network is no part of the job's time. */
static bool supply_bytes(struct byte_supplier *supplier, struct channel *channel,
			 const struct message *message, struct error *err)
{
	double start = clock_now();
	struct bytes_wanted wanted;
	struct span there;

	if (!supplier)
		return fail(err, ERR_CRASHED, "the worker asked for bytes that it has");
	if (!message_head(message, &wanted, sizeof wanted, err) ||
	    !supplier->supply(supplier, wanted, &there, err))
		return false;
	channel->deadline += clock_now() - start;
	return channel_send(channel, ANSWER, BYTES_OF(there), NO_BYTES, -1, err);
}

static bool on_message(void *context, struct channel *channel, struct message *message,
		       struct error *err)
{
	struct exchange *exchange = context;
	struct entry_sink *sink = exchange->sink;
	double share;

	if (message->type == ASK_BYTES)
		return supply_bytes(sink ? sink->supplier : NULL, channel, message, err);
	if (exchange->records && !take_records(exchange, buffer_bytes(&message->body), err))
		return false;
	if (message->type == TELL_PROGRESS) {
		if (!message_head(message, &share, sizeof share, err))
			return false;
		if (sink && sink->progress && share >= 0 && share <= 1)
			sink->progress(sink, share);
		return true;
	}
	if (!message_head(message, &exchange->key, sizeof exchange->key, err))
		return false;
	if (message->type != ASK_WANTED)
		return take_entry(exchange, message, err);

	uint8_t wanted = sink && sink->wants(sink, &exchange->key);
	return channel_send(channel, ANSWER, BYTES_OF(wanted), NO_BYTES, -1, err);
}

static bool start_over(void *context)
{
	struct exchange *exchange = context;

	stored_fini(&exchange->entry);
	if (exchange->records)
		spool_reset(exchange->records);
	return true;
}

static bool run(struct pool *pool, struct job job, struct exchange with, struct error *err)
{
	SCOPED(exchange_fini) struct exchange exchange = with;
	AUTO_BUFFER struct buffer result = { 0 };

	exchange.entry = STORED_NONE;
	job.on_message = on_message;
	job.on_retry = start_over;
	job.context = &exchange;
	job.result = &result;
	/* What a scan finds is for everyone. */
	job.dropping = exchange.records ? DROP_NEVER : DROP_EARLY;
	return pool_run(pool, &job, err) &&
	       (!exchange.records || take_records(&exchange, buffer_bytes(&result), err));
}

bool file_client_scan(struct pool *pool, const struct scan_job *head, const char *path, int fd,
		      struct entry_sink *sink, struct spool *records, struct error *err)
{
	struct scan_job job = *head;

	job.is_arriving = sink && sink->supplier;
	return run(pool, (struct job){ run_scan_job, BYTES_OF(job), BYTES_OF_TEXT(path), fd },
		   (struct exchange){ sink, .records = records,
				      .key_namespace = head->key_namespace },
		   err) &&
	       spool_seal(records, err);
}

bool file_client_extract(struct pool *pool, const struct extract_job *head,
			 const struct extraction_array *neighbours, int fd, struct entry_sink *sink,
			 struct error *err)
{
	struct extract_job job = *head;

	job.is_arriving = sink->supplier != NULL;
	return run(pool,
		   (struct job){ run_extract_job, BYTES_OF(job), array_bytes(neighbours), fd },
		   (struct exchange){ sink, .target = extraction_key(&head->target), neighbours },
		   err);
}

bool file_client_convert(struct pool *pool, const struct convert_job *head, struct bytes body,
			 int fd, struct entry_sink *sink, struct error *err)
{
	return run(
		pool, (struct job){ run_convert_job, BYTES_OF(*head), body, fd },
		(struct exchange){ sink, .target = head->result, &(struct extraction_array){ 0 } },
		err);
}
