#include "indexer/package/prepare.h"

#include "base/pipeline.h"

/* Below this, starting threads costs more than it saves. */
enum {
	THREADED_SIZE_MIN = 32 << 20
};

bool preparer_init(struct preparer *preparer, const struct workspace *workspace,
		   struct store_port *port, unsigned threads, struct error *err)
{
	*preparer = (struct preparer){
		.workspace = workspace,
		.port = port,
		.threads = threads,
		.file = spool_in(&workspace->scratch),
	};
	return entry_writer_new(&workspace->scratch, &preparer->writer, err);
}

void preparer_fini(struct preparer *preparer)
{
	spool_fini(&preparer->file);
	entry_writer_free(TAKE(preparer->writer));
}

static bool begin(struct preparer *preparer, enum encoding encoding, uint64_t size,
		  struct writer **body, struct error *err)
{
	return entry_writer_begin(preparer->writer, encoding,
				  size < THREADED_SIZE_MIN ? 1 : preparer->threads, body, err);
}

static bool finish(struct preparer *preparer, const struct store_key *key, struct error *err)
{
	AUTO_CLOSE int fd = -1;

	return entry_writer_finish(preparer->writer, key, &fd, err) &&
	       preparer->port->offer(preparer->port, key, fd, err);
}

static bool prepare_bytes(struct preparer *preparer, struct bytes bytes,
			  const struct store_key *key, enum encoding encoding, struct error *err)
{
	struct writer *body;

	return begin(preparer, encoding, bytes.size, &body, err) &&
	       writer_write(body, bytes, err) && finish(preparer, key, err);
}

bool prepare_view(struct preparer *preparer, enum view view, const struct layout *layout,
		  const struct store_key *key, enum encoding encoding,
		  struct relocation_report *report, struct error *err)
{
	SCOPED(elf_image_fini) struct elf_image image = { 0 };
	struct relocation_report unwanted;
	struct spool *file = &preparer->file;
	struct writer *body;

	if (view == VIEW_ORIGINAL)
		return prepare_bytes(preparer, spool_bytes(file), key, encoding, err);
	return elf_image_init(&image, file->data, file->size, err) &&
	       begin(preparer, encoding, file->size, &body, err) &&
	       view_write(&image, view, layout, preparer->workspace, body,
			  report ? report : &unwanted, err) &&
	       finish(preparer, key, err);
}

bool prepare_copy(struct preparer *preparer, const struct stored *source, enum encoding encoding,
		  const struct store_key *key, struct error *err)
{
	SCOPED(stored_reader_fini) struct stored_reader in = { 0 };
	bool is_threaded = preparer->threads > 1 && encoding == ENCODING_PLAIN &&
			   source->plain_size >= THREADED_SIZE_MIN;
	struct writer *body;

	return stored_reader_init(&in, source, err) && begin(preparer, encoding, 0, &body, err) &&
	       (is_threaded ? pipeline_copy : reader_copy)(in.plain, source->plain_size, body,
							   err) &&
	       finish(preparer, key, err);
}

bool prepare_linked(struct preparer *preparer, const struct stored *portable,
		    const struct layout *layout, const struct store_key *key, struct error *err)
{
	SCOPED(stored_reader_fini) struct stored_reader in = { 0 };

	spool_reset(&preparer->file);
	return stored_reader_init(&in, portable, err) &&
	       spool_fill(&preparer->file, in.plain, portable->plain_size, portable->plain_size,
			  err) &&
	       spool_seal(&preparer->file, err) &&
	       prepare_view(preparer, VIEW_LINKED, layout, key, ENCODING_ZSTD, NULL, err);
}

bool prepare_section(struct preparer *preparer, const struct stored *plain, const char *name,
		     const struct store_key *key, struct error *err)
{
	SCOPED(mapping_fini) struct mapping file = { 0 };
	SCOPED(elf_image_fini) struct elf_image image = { 0 };

	if (!mapping_init(&file, plain->fd, plain->body_size, false, err) ||
	    !elf_image_init(&image, file.data, file.size, err))
		return false;

	const struct elf_section *section = elf_find_section(&image, name);
	if (!section || !section->data)
		return fail(err, ERR_NOT_FOUND, "the file has no bytes for section %.200s", name);
	return prepare_bytes(preparer, elf_section_bytes(section), key, ENCODING_ZSTD, err);
}
