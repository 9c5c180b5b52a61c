#include "elf/module_file.h"

#include "base/decompress.h"
#include "base/text.h"
#include "elf/boot_image.h"
#include "elf/image.h"

/* A UKI holds a bzImage or zboot image, which holds the kernel. */
enum {
	BOOT_IMAGE_DEPTH = 2
};

size_t module_file_suffix_length(const char *name)
{
	const char *base = text_base_name(name), *suffix = strrchr(base, '.');

	return suffix && suffix != base && text_lists_word(".xz .zst .gz .bz2 .lzma .lz4", suffix)
		       ? strlen(suffix)
		       : 0;
}

bool module_file_is_named_compressed(const char *name)
{
	return module_file_suffix_length(name) && strstr(text_base_name(name), ".ko.");
}

static bool fail_too_large(const struct limits *limits, struct error *err)
{
	return fail(err, ERR_LIMIT, "unpacks to more than --max-member-size (%s)",
		    text_of_size(limits->member_size).text);
}

static bool fill(struct spool *out, struct reader *in, uint64_t size, const struct limits *limits,
		 struct error *err)
{
	if (!spool_fill(out, in, size, limits->member_size + 1, err))
		return false;
	return out->size > limits->member_size ? fail_too_large(limits, err) : spool_seal(out, err);
}

/* Replaces a boot image with its payload, decompressed. */
static bool unwrap(struct spool *file, const struct limits *limits, struct error *err)
{
	SCOPED(spool_fini) struct spool image = *file;
	AUTO(reader_free) struct reader *plain = NULL;
	struct bytes payload;

	*file = spool_in(image.scratch);
	if (!boot_image_find_payload(spool_bytes(&image), &payload, err))
		return false;
	if (bytes_start_with(payload, BYTES_LITERAL("\x89LZO")))
		return fail(
			err, ERR_UNSUPPORTED,
			"the kernel in this boot image is compressed with LZO, which is not supported");

	struct bytes_reader in = bytes_reader_over(payload);
	return decompressor_new_single(compression_detect(payload), &in.reader, &plain, err) &&
	       fill(file, plain, payload.size, limits, err);
}

/* An ELF file made up around these bytes would have no addresses, and pass for the real one. */
static bool refuse_raw_kernel(struct bytes raw, bool was_wrapped, struct error *err)
{
	char release[128] = "?";
	struct build_id id;

	if (!boot_image_find_build_id(raw, &id))
		return !was_wrapped || fail(err, ERR_UNSUPPORTED, RAW_KERNEL_REASON);
	boot_image_find_release(raw, release, sizeof release);
	return fail(err, ERR_UNSUPPORTED, RAW_KERNEL_REASON " (Linux %s, build id %s)", release,
		    build_id_format(&id).text);
}

static bool unwrap_all(struct spool *file, const struct limits *limits, struct error *err)
{
	for (int depth = 0; !elf_has_magic(spool_bytes(file)); depth++) {
		if (depth == BOOT_IMAGE_DEPTH || !boot_image_has_magic(spool_bytes(file)))
			return refuse_raw_kernel(spool_bytes(file), depth > 0, err);
		if (!unwrap(file, limits, err))
			return false;
	}
	return true;
}

bool module_file_load(struct reader *in, uint64_t size, bool may_be_packed,
		      const struct limits *limits, struct spool *out, struct error *err)
{
	AUTO(reader_free) struct reader *plain = NULL;
	struct peeking_reader peeked;

	spool_reset(out);
	if (size > limits->member_size)
		return fail_too_large(limits, err);
	return peeking_reader_init(&peeked, in, err) &&
	       decompressor_new(may_be_packed ? compression_detect(peeked.head) : COMPRESSION_NONE,
				&peeked.reader, &plain, err) &&
	       fill(out, plain, size, limits, err) &&
	       (!may_be_packed || unwrap_all(out, limits, err));
}
