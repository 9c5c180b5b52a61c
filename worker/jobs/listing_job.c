#include "worker/jobs/listing_job.h"

#include "base/decompress.h"
#include "indexer/package/payload.h"
#include "indexer/package/rpm_signature.h"
#include "indexer/repository/apt.h"
#include "indexer/repository/keyring.h"
#include "indexer/repository/yum.h"

#define INDEX_SIZE_MAX (4 * GIB)

struct bounded_reader {
	struct reader reader;
	struct reader *source;
	uint64_t given;
};

static bool read_bounded(struct reader *self, void *to, size_t capacity, size_t *got,
			 struct error *err)
{
	struct bounded_reader *bounded = (struct bounded_reader *)self;

	return bounded->source->read(bounded->source, to, capacity, got, err) &&
	       ((bounded->given += *got) <= INDEX_SIZE_MAX ||
		fail(err, ERR_LIMIT, "it unpacks to more than 4 GiB"));
}

static bool read_index(struct worker *worker, const struct listing_job *job,
		       const struct message *message, struct error *err)
{
	SCOPED(selection_fini)
	struct selection selection = { &job->choice, .limits = &worker->workspace.limits,
				       .out = &worker->result };
	struct region_reader file =
		region_reader_over((struct region){ message->fd, 0, job->size });
	AUTO(reader_free) struct reader *plain = NULL;
	const char *globs = buffer_text(&message->body);
	struct peeking_reader peeked;

	for (size_t at = 0; at < message->body.size; at += strlen(globs + at) + 1)
		array_push(&selection.globs, globs + at);
	if (!array_check(&selection.globs, err) ||
	    !peeking_reader_init(&peeked, &file.reader, err) ||
	    !decompressor_new(compression_detect(peeked.head), &peeked.reader, &plain, err))
		return false;

	struct bounded_reader in = { { read_bounded }, plain };
	return (job->input == INPUT_PRIMARY ? yum_read_primary : apt_read_index)(&in.reader,
										 &selection, err);
}

static bool read_release(const struct listing_job *job, struct bytes text, struct buffer *result,
			 struct error *err)
{
	AUTO_ARRAY struct index_file_array files = { 0 };
	struct bytes_reader in = bytes_reader_over(text);
	struct release_facts facts = { 0 };

	if (job->input == INPUT_REPOMD ? !yum_read_repomd(&in.reader, &files, err)
				       : !apt_read_release(text, &job->choice, &facts, &files, err))
		return false;
	buffer_append(result, &facts, sizeof facts);
	buffer_append(result, files.items, array_bytes(&files).size);
	return true;
}

static bool read_signed_rpm(struct region package, struct buffer *result, struct error *err)
{
	AUTO_BUFFER struct buffer signature = { 0 };
	struct region covered;
	enum wrapping wrapping;

	if (!wrapping_detect(package, &wrapping, err))
		return false;
	/* No signature covers an rpm's first bytes, and they decide how a scan reads the rest. */
	if (wrapping != WRAPPING_RPM)
		return fail(err, ERR_BAD_INPUT, "it is no rpm, so its signature cannot be checked");
	if (!rpm_read_signature(package, &signature, &covered, err))
		return false;
	buffer_append(result, &covered.offset, sizeof covered.offset);
	buffer_append(result, &covered.size, sizeof covered.size);
	buffer_append(result, signature.data, signature.size);
	return true;
}

bool run_listing_job(struct worker *worker, struct message *message, struct error *err)
{
	AUTO_BUFFER struct buffer text = { 0 };
	struct buffer_writer whole = buffer_writer_to(&text);
	struct listing_job job;

	if (!message_head(message, &job, sizeof job, err))
		return false;

	struct region_reader file = region_reader_over((struct region){ message->fd, 0, job.size });
	if (job.input == INPUT_APT_INDEX || job.input == INPUT_PRIMARY)
		return read_index(worker, &job, message, err);
	if (job.input == INPUT_SIGNED_RPM)
		return read_signed_rpm(file.rest, &worker->result, err);
	if (!reader_copy(&file.reader, job.size, &whole.writer, err))
		return false;
	if (job.input == INPUT_MIRRORS)
		return yum_read_mirrors(buffer_bytes(&text), &worker->result, err);
	if (job.input == INPUT_KEYS)
		return keyring_add(&worker->result, buffer_bytes(&text), err);
	return read_release(&job, buffer_bytes(&text), &worker->result, err);
}
