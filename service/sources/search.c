#include "service/sources/search.h"

#include <nettle/md5.h>

#include "base/text.h"

void found_source_fini(struct found_source *found)
{
	stored_fini(&found->patched);
}

bool source_refuse(struct source_search *search, struct error *err)
{
	if (error_is_transient(err) || err->kind == ERR_TIMED_OUT || err->kind == ERR_CRASHED)
		return false;
	err->kind = ERR_NOT_FOUND;
	if (search->refusal.kind == ERR_NONE)
		search->refusal = *err;
	return false;
}

bool source_open(const struct source_search *search, const struct located_file *file,
		 enum encoding_need need, struct stored *entry, struct error *err)
{
	return file_cache_get(search->finder->queries->files, file,
			      &(struct variant){ .view = VIEW_ORIGINAL }, need, true, entry, err);
}

struct md5_writer {
	struct writer writer;
	struct md5_ctx hash;
};

static bool write_to_md5(struct writer *self, struct bytes bytes, struct error *err)
{
	md5_update(&((struct md5_writer *)self)->hash, bytes.size, bytes.data);
	return true;
}

static bool md5_of(const struct source_search *search, const struct found_source *found,
		   uint8_t digest[MD5_DIGEST_SIZE], struct error *err)
{
	SCOPED(stored_fini) struct stored member = STORED_NONE;
	SCOPED(stored_reader_fini) struct stored_reader in = { 0 };
	const struct stored *text = found->patched.fd >= 0 ? &found->patched : &member;
	struct md5_writer out = { { write_to_md5 } };

	md5_init(&out.hash);
	if ((text == &member &&
	     !source_open(search, &found->file, NEED_ZSTD_OR_PLAIN, &member, err)) ||
	    !stored_reader_init(&in, text, err) ||
	    !reader_copy(in.plain, text->plain_size, &out.writer, err))
		return false;
	md5_digest(&out.hash, MD5_DIGEST_SIZE, digest);
	return true;
}

/* GNU as takes the digest for a number, and so reverses it for a little-endian CPU. */
static bool md5_matches(const uint8_t *recorded, const uint8_t *digest)
{
	bool is_reversed = true;

	for (size_t i = 0; i < MD5_DIGEST_SIZE; i++)
		is_reversed &= recorded[i] == digest[MD5_DIGEST_SIZE - 1 - i];
	return is_reversed || memcmp(recorded, digest, MD5_DIGEST_SIZE) == 0;
}

bool source_accept(struct source_search *search, struct found_source *found, struct error *err)
{
	const struct origin *origin = &found->file.origin;
	uint8_t digest[MD5_DIGEST_SIZE];

	if (!origin_may_be_current(origin) && origin->row)
		changed_origins_note(search->finder->queries->files->origins->changes, origin);
	if (!search->name.md5)
		return true;
	if (md5_of(search, found, digest, err)) {
		if (md5_matches(search->name.md5, digest))
			return true;
		error_set(err, ERR_NOT_FOUND,
			  "the text from %.300s does not have the MD5 that the DWARF records",
			  origin->kind == ORIGIN_UPSTREAM ? "upstream"
							  : text_base_name(origin->path.text));
	}
	found_source_fini(found);
	return source_refuse(search, err);
}

bool source_accept_first(struct source_search *search,
			 const struct source_candidate_array *candidates,
			 struct found_source *found, struct error *err)
{
	ARRAY_FOREACH(each, candidates) {
		found->file = each->file;
		if (source_accept(search, found, err))
			return true;
		if (err->kind != ERR_NOT_FOUND)
			return false;
	}
	return fail(err, ERR_NOT_FOUND, "not in a package");
}

bool source_run_job(const struct source_search *search, job_handler *handler, struct region input,
		    struct bytes body, struct buffer *result, struct error *err)
{
	struct source_job head = { input.size, source_series_choice(search) };
	struct job job = { handler,  BYTES_OF(head),   body,
			   input.fd, .result = result, .dropping = DROP_EARLY };

	return pool_run(search->finder->queries->files->pool, &job, err);
}

struct series_choice source_series_choice(const struct source_search *search)
{
	return (struct series_choice){
		.ubuntu = text_ends_with(search->debuginfo.origin.path.text, ".ddeb"),
		.real_time = strstr(search->debuginfo.elf.identity.release, "-rt-") != NULL,
	};
}
