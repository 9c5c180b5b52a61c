#include "elf/module_file.h"

#include "base/decompress.h"
#include "base/text.h"

size_t module_file_suffix_length(const char *name)
{
	const char *suffix = strrchr(name, '.');

	if (!suffix || !text_lists_word(".xz .zst .gz", suffix) ||
	    !strstr(text_base_name(name), ".ko."))
		return 0;
	return strlen(suffix);
}

bool module_file_load(struct reader *in, uint64_t size, bool may_be_compressed,
		      const struct limits *limits, struct spool *out, struct error *err)
{
	AUTO(reader_free) struct reader *plain = NULL;
	struct peeking_reader peeked;

	spool_reset(out);
	if (size <= limits->member_size) {
		if (!peeking_reader_init(&peeked, in, err))
			return false;

		enum compression compression =
			may_be_compressed ? compression_detect(peeked.head) : COMPRESSION_NONE;
		if (!decompressor_new(compression, &peeked.reader, &plain, err) ||
		    !spool_fill(out, plain, size, limits->member_size + 1, err))
			return false;
	}
	if (size > limits->member_size || out->size > limits->member_size)
		return fail(err, ERR_LIMIT, "unpacks to more than --max-member-size (%s)",
			    text_of_size(limits->member_size).text);
	return spool_seal(out, err);
}
