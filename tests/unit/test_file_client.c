/* This program is its own worker: one that has been subverted, and offers entries under any key. */
#include "tests/unit/unit.h"

#include <math.h>

#include "indexer/scan_records.h"
#include "worker/pool/file_client.h"

enum {
	NAMESPACE = 7
};

static const struct member ours = { .number = 1,
				    .content = { 1, 100 },
				    .key_namespace = NAMESPACE };
static const struct member neighbour = { .number = 2,
					 .content = { 2, 100 },
					 .key_namespace = NAMESPACE };
static const struct member stranger = { .number = 3,
					.content = { 3, 100 },
					.key_namespace = NAMESPACE };
static const struct scratch scratch = { "/tmp" };

/* What the worker is to do. It comes in the job's descriptor. */
struct script {
	struct store_key offered;
	struct member recorded;
};

static bool follow_script(struct channel *channel, struct message *job, struct error *err)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	AUTO_BUFFER struct buffer records = { 0 };
	struct buffer_writer out = buffer_writer_to(&records);
	struct script script;

	while (job->type != JOB_INPUT)
		if (!channel_receive(channel, job, err))
			return false;
	job->type = JOB_DONE;
	return region_read((struct region){ job->fd, 0, sizeof script }, 0, &script, sizeof script,
			   err) &&
	       stored_from_bytes(&entry, BYTES_LITERAL("forged"), &script.offered, &scratch, err) &&
	       scan_record_write(&(struct scan_record){ RECORD_ELF, .member = script.recorded },
				 &out.writer, err) &&
	       channel_send(channel, TELL_PREPARED, BYTES_OF(script.offered), NO_BYTES, entry.fd,
			    err) &&
	       channel_send(channel, JOB_DONE, NO_BYTES, buffer_bytes(&records), -1, err);
}

static int be_worker(void)
{
	struct channel channel = { WORKER_FD, -1, INFINITY };
	SCOPED(message_fini) struct message job = MESSAGE_NONE;
	struct error err;

	while (follow_script(&channel, &job, &err))
		continue;
	return 0;
}

struct counting_sink {
	struct entry_sink sink;
	unsigned taken;
};

static void count_entry(struct entry_sink *self, const struct store_key *key, struct stored *entry)
{
	((struct counting_sink *)self)->taken++;
}

static struct store_key key_of(struct member member, enum view view)
{
	return store_key_of(&member, &(struct variant){ view });
}

enum job_kind {
	SCAN,
	EXTRACT,
	CONVERT
};

/* Each kind of job is about the original of `ours`. */
static bool is_taken(enum job_kind kind, struct script script)
{
	SCOPED(metrics_fini) struct metrics metrics = METRICS_INIT;
	SCOPED(spool_fini) struct spool records = spool_in(&scratch);
	struct worker_config workers = { { LIMITS_DEFAULT, scratch }, .job_time = 100 };
	struct extraction_array neighbours = { &(struct extraction){ neighbour }, 1 };
	struct counting_sink counter = { { .take = count_entry } };
	AUTO_CLOSE int fd = -1;
	struct pool *pool = NULL;
	struct error err;

	assert_true(scratch_create(&scratch, &fd, &err) && fd_write(fd, BYTES_OF(script), &err) &&
		    pool_new(&(struct pool_config){ "test", 1, .workers = &workers, &metrics },
			     &pool, &err));

	bool done =
		kind == SCAN
			? file_client_scan(pool, &(struct scan_job){ .key_namespace = NAMESPACE },
					   "", fd, &counter.sink, &records, &err)
		: kind == EXTRACT
			? file_client_extract(pool, &(struct extract_job){ .target = { ours } },
					      &neighbours, fd, &counter.sink, &err)
			: file_client_convert(
				  pool,
				  &(struct convert_job){ .result = key_of(ours, VIEW_ORIGINAL) },
				  NO_BYTES, fd, &counter.sink, &err);
	pool_free(pool);
	assert_true(done || strstr(err.message, "not asked for"));
	return counter.taken;
}

static void a_conversion_may_make_only_its_result(void **state)
{
	assert_true(is_taken(CONVERT, (struct script){ key_of(ours, VIEW_ORIGINAL) }));
	assert_false(is_taken(CONVERT, (struct script){ key_of(ours, VIEW_PORTABLE) }));
	assert_false(is_taken(CONVERT, (struct script){ key_of(stranger, VIEW_ORIGINAL) }));
}

static void an_extraction_may_make_only_its_target_and_neighbours(void **state)
{
	assert_true(is_taken(EXTRACT, (struct script){ key_of(ours, VIEW_ORIGINAL) }));
	assert_true(is_taken(EXTRACT, (struct script){ key_of(neighbour, VIEW_ORIGINAL) }));
	assert_false(is_taken(EXTRACT, (struct script){ key_of(neighbour, VIEW_LINKED) }));
	assert_false(is_taken(EXTRACT, (struct script){ key_of(stranger, VIEW_ORIGINAL) }));
}

static void a_scan_may_make_only_the_members_that_it_records(void **state)
{
	assert_true(is_taken(SCAN, (struct script){ key_of(ours, VIEW_ORIGINAL), ours }));
	assert_false(is_taken(SCAN, (struct script){ key_of(ours, VIEW_LINKED), ours }));
	assert_false(is_taken(SCAN, (struct script){ key_of(stranger, VIEW_ORIGINAL), ours }));
}

static void a_scan_cannot_leave_its_namespace(void **state)
{
	struct member elsewhere = ours;

	elsewhere.key_namespace = 0;
	assert_false(
		is_taken(SCAN, (struct script){ key_of(elsewhere, VIEW_ORIGINAL), elsewhere }));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_conversion_may_make_only_its_result),
		cmocka_unit_test(an_extraction_may_make_only_its_target_and_neighbours),
		cmocka_unit_test(a_scan_may_make_only_the_members_that_it_records),
		cmocka_unit_test(a_scan_cannot_leave_its_namespace),
	};

	return argc > 1 ? be_worker() : cmocka_run_group_tests(tests, NULL, NULL);
}
