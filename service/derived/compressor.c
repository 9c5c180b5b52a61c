#include "service/derived/compressor.h"

#include "base/log.h"
#include "worker/pool/file_client.h"

#define WATCH_SECONDS 0.5

struct compressed_sink {
	struct entry_sink sink;
	struct store *store;
};

static bool wants_no_more(struct entry_sink *self, const struct store_key *key)
{
	return false;
}

static void take_compressed(struct entry_sink *self, const struct store_key *key,
			    struct stored *entry)
{
	store_admit_compressed(((struct compressed_sink *)self)->store, key, entry);
}

static bool compress(const struct compressor *compressor, const struct store_key *key,
		     struct error *err)
{
	SCOPED(stored_fini) struct stored plain = STORED_NONE;
	struct compressed_sink sink = { { wants_no_more, take_compressed }, compressor->store };
	struct convert_job job = { CONVERT_TO_ZSTD, *key, *key };
	uint8_t magic[SELFMAG];

	if (!store_peek(compressor->store, key, ENCODING_PLAIN, &plain, err) ||
	    !region_read(stored_body(&plain), 0, magic, sizeof magic, err))
		return false;
	/* All else, such as a nested archive, is plain for good. */
	return !elf_has_magic(BYTES_OF(magic)) ||
	       file_client_convert(compressor->pool, &job, NO_BYTES, plain.fd, &sink.sink, err);
}

void compressor_run(void *self)
{
	const struct compressor *compressor = self;

	for (bool worked = false; pool_sleep(compressor->pool, worked ? 0 : WATCH_SECONDS);) {
		struct store_key key;
		struct error err;

		worked = !scan_state_status(compressor->scan).scanning &&
			 store_first_uncompressed(compressor->store, &key);
		if (!worked)
			continue;
		if (!compress(compressor, &key, &err))
			log_line(LOG_DEBUG, "cannot compress %s: %s", store_key_format(&key).text,
				 err.message);
		store_pass_uncompressed(compressor->store);
	}
}
