#include "indexer/digest.h"

struct hashing_writer {
	struct writer writer;
	XXH3_state_t *state;
	uint64_t size;
};

static bool update(struct writer *self, struct bytes bytes, struct error *err)
{
	struct hashing_writer *hash = (struct hashing_writer *)self;

	XXH3_64bits_update(hash->state, bytes.data, bytes.size);
	hash->size += bytes.size;
	return true;
}

bool content_of_stream(struct reader *in, struct content *content, struct error *err)
{
	struct hashing_writer hash = { .writer.write = update, .state = XXH3_createState() };

	if (!hash.state)
		return fail_no_memory(err);
	XXH3_64bits_reset(hash.state);

	bool done = reader_copy(in, UINT64_MAX, &hash.writer, err);
	*content = (struct content){ XXH3_64bits_digest(hash.state), hash.size };
	XXH3_freeState(hash.state);
	return done;
}
