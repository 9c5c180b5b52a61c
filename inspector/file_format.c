#include "inspector/file_format.h"

#include <sys/param.h>

#include "base/decompress.h"
#include "elf/boot_image.h"
#include "elf/image.h"

enum {
	HEAD_SIZE = 4096,
	SEEN_MAX = 9 << 20, /* LZ4 gives nothing until it has a block, of up to 8 MiB */
};

#define MAGIC(format, offset, text)                                                                \
	{ format, offset, { (const uint8_t *)(text), sizeof(text) - 1 } }

static const struct {
	enum file_format format;
	size_t offset;
	struct bytes magic;
} signatures[] = {
	MAGIC(FORMAT_ARCHIVE, 257, "ustar\0"),
	MAGIC(FORMAT_ARCHIVE, 257, "ustar  \0"),
	MAGIC(FORMAT_ARCHIVE, 0, "!<arch>\ndebian-binary"),
	MAGIC(FORMAT_ARCHIVE, 0, "\xed\xab\xee\xdb"), /* rpm */
	MAGIC(FORMAT_ARCHIVE, 0, "PK\3\4"),
	MAGIC(FORMAT_ARCHIVE, 0, "070701"), /* cpio */
	MAGIC(FORMAT_ARCHIVE, 0, "070702"),
	MAGIC(FORMAT_ARCHIVE, 0, "070707"),
	MAGIC(FORMAT_ARCHIVE, 0, "LZIP"), /* only a walk looks inside this, and compress */
	MAGIC(FORMAT_ARCHIVE, 0, "\x1f\x9d"),
	MAGIC(FORMAT_FOREIGN_ARCHIVE, 0, "7z\xbc\xaf\x27\x1c"),
	MAGIC(FORMAT_FOREIGN_ARCHIVE, 0, "Rar!\x1a\x07"),
	MAGIC(FORMAT_FOREIGN_ARCHIVE, 0, "\x89LZO"),
	MAGIC(FORMAT_FOREIGN_ARCHIVE, 0, "hsqs"),                /* SquashFS */
	MAGIC(FORMAT_FOREIGN_ARCHIVE, 1024, "\xe2\xe1\xf5\xe0"), /* EROFS */
	MAGIC(FORMAT_PDB, 0, "Microsoft C/C++ MSF "),
};

static bool is_core_dump(struct bytes head)
{
	return head.size >= EI_NIDENT + 2 &&
	       load_uint(head.data + EI_NIDENT, 2, head.data[EI_DATA] == ELFDATA2MSB) == ET_CORE;
}

static enum file_format format_of_head(struct bytes head)
{
	if (elf_has_magic(head))
		return is_core_dump(head) ? FORMAT_OTHER : FORMAT_ELF;
	for (size_t i = 0; i < COUNT_OF(signatures); i++) {
		size_t offset = signatures[i].offset;

		if (offset < head.size &&
		    bytes_start_with(BYTES(head.data + offset, head.size - offset),
				     signatures[i].magic))
			return signatures[i].format;
	}
	return boot_image_has_magic(head) ? FORMAT_BOOT_IMAGE : FORMAT_OTHER;
}

static bool see_more(struct format_probe *probe, size_t wanted)
{
	size_t kept = probe->seen.size, got;
	uint8_t *room = buffer_extend(&probe->seen, wanted);

	if (!room)
		return fail_no_memory(&probe->error);
	if (!reader_fill(probe->source, room, wanted, &got, &probe->error))
		return false;
	buffer_truncate(&probe->seen, kept + got);
	return true;
}

static bool read_again(struct reader *self, void *to, size_t capacity, size_t *got,
		       struct error *err)
{
	struct format_probe *probe = (struct format_probe *)self;

	*got = MIN(capacity, probe->seen.size - probe->replayed);
	if (!*got)
		return probe->source->read(probe->source, to, capacity, got, err);
	memcpy(to, probe->seen.data + probe->replayed, *got);
	probe->replayed += *got;
	return true;
}

/* Keeps what it gives, so that the file can be read from its start once more. */
static bool read_and_keep(struct reader *self, void *to, size_t capacity, size_t *got,
			  struct error *err)
{
	struct format_probe *probe = (struct format_probe *)self;

	if (probe->replayed == probe->seen.size &&
	    (probe->seen.size >= SEEN_MAX || !see_more(probe, capacity)))
		return fail(err, ERR_BAD_INPUT, "no more to see");
	*got = 0;
	return probe->replayed == probe->seen.size || read_again(self, to, capacity, got, err);
}

static void look_inside(struct format_probe *probe, enum compression compression)
{
	AUTO(reader_free) struct reader *plain = NULL;
	uint8_t head[HEAD_SIZE];
	struct error damage;
	size_t got;

	probe->reader.read = read_and_keep;
	if (!decompressor_new(compression, &probe->reader, &plain, &probe->error))
		return;

	bool is_sound = reader_fill(plain, head, sizeof head, &got, &damage);
	probe->format = format_of_head(BYTES(head, got));
	/* Other files may start as lzma does, which has no magic number. */
	if (!is_sound && probe->format == FORMAT_OTHER && compression != COMPRESSION_LZMA)
		probe->format = FORMAT_DAMAGED;
}

bool format_probe_init(struct format_probe *probe, struct reader *source, struct error *err)
{
	probe->source = source;
	if (see_more(probe, HEAD_SIZE)) {
		enum compression compression = compression_detect(buffer_bytes(&probe->seen));

		probe->format = format_of_head(buffer_bytes(&probe->seen));
		if (probe->format == FORMAT_OTHER && compression != COMPRESSION_NONE)
			look_inside(probe, compression);
	}
	probe->reader.read = read_again;
	probe->replayed = 0;
	return probe->error.kind == ERR_NONE || fail_with(err, &probe->error);
}

void format_probe_fini(struct format_probe *probe)
{
	buffer_fini(&probe->seen);
}

bool file_format_of(struct region file, enum file_format *format, struct error *err)
{
	SCOPED(format_probe_fini) struct format_probe probe = { 0 };
	struct region_reader in = region_reader_over(file);
	bool done = format_probe_init(&probe, &in.reader, err);

	*format = probe.format;
	return done;
}
