#include "service/sources/patched_tree.h"

#include "base/text.h"
#include "indexer/digest.h"
#include "indexer/named_texts.h"

/* Raise it when a job's result changes for the same input. */
enum {
	DERIVED_FORMAT = 1
};

static const struct workspace *workspace_of(const struct source_search *search)
{
	return &search->finder->queries->files->origins->workers->config.workspace;
}

/* What is made of a file follows from its name. */
static struct store_key derived_key(const struct source_search *search,
				    const struct located_file *file)
{
	struct series_choice choice = source_series_choice(search);
	struct store_key key = { file->member.content };

	key = store_key_derive(key, BYTES_LITERAL("source package"));
	key = store_key_derive(key, BYTES_OF((uint8_t){ DERIVED_FORMAT }));
	key = store_key_derive(key, BYTES_OF(choice));
	key = store_key_derive(key, BYTES_OF(file->origin.stamp));
	return store_key_derive(key, BYTES_OF_TEXT(file->origin.path.text));
}

bool source_derive(const struct source_search *search, job_handler *handler,
		   const struct located_file *file, struct stored *result, struct error *err)
{
	const struct file_cache *cache = search->finder->queries->files;
	const char *name =
		text_base_name(file->member.number ? file->name.text : file->origin.path.text);
	SCOPED(stored_fini) struct stored holder = STORED_NONE;
	struct store_key key = derived_key(search, file);
	AUTO_BUFFER struct buffer made = { 0 };
	AUTO(byte_supplier_free) struct byte_supplier *supplier = NULL;
	struct region input;
	struct span there;

	if (store_open(cache->store, &key, ENCODING_PLAIN, true, result, NULL, err))
		return true;
	if (file->member.number) {
		if (!source_open(search, file, NEED_PLAIN, &holder, err))
			return false;
		input = stored_body(&holder);
	} else {
		if (!origin_open(cache->origins, &file->origin, LANE_FILES, &input, &supplier,
				 err)) {
			/* It has changed, and the next scan will say how. */
			if (err->kind == ERR_CONFLICT || !origin_is_current(&file->origin)) {
				changed_origins_note(cache->origins->changes, &file->origin);
				err->kind = ERR_BUSY;
			}
			return fail_within(err, "%s", name);
		}
		holder.fd = input.fd;
	}
	if ((supplier && !supplier->supply(supplier, (struct bytes_wanted){ { 0, input.size } },
					   &there, err)) ||
	    !source_run_job(search, handler, input, BYTES_OF_TEXT(name), &made, err))
		return fail_within(err, "%s", name);
	if (!stored_from_bytes(result, buffer_bytes(&made), &key, &workspace_of(search)->scratch,
			       err))
		return false;
	store_admit(cache->store, &key, result, ADMIT_REQUESTED);
	return true;
}

static bool append_input(const struct patched_tree *tree, const char *path, struct buffer *inputs,
			 struct error *err)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	SCOPED(stored_reader_fini) struct stored_reader in = { 0 };
	AUTO_BUFFER struct buffer text = { 0 };
	struct buffer_writer out = buffer_writer_to(&text);
	struct located_file file;

	if (!tree->find(tree, path, &file, err)) {
		named_text_append(inputs, (struct named_text){ path });
		return err->kind == ERR_NOT_FOUND;
	}
	if (!range_fits(inputs->size, file.member.content.size, PATCHED_SIZE_MAX))
		return fail(err, ERR_LIMIT, "a file that is patched may have %s",
			    text_of_size(PATCHED_SIZE_MAX).text);
	if (!source_open(tree->search, &file, NEED_ZSTD_OR_PLAIN, &entry, err) ||
	    !stored_reader_init(&in, &entry, err) ||
	    !reader_copy(in.plain, file.member.content.size, &out.writer, err))
		return false;
	named_text_append(inputs, (struct named_text){ path, true, buffer_bytes(&text) });
	return true;
}

static bool patch(const struct patched_tree *tree, const char *path, struct bytes names,
		  struct found_source *found, struct error *err)
{
	AUTO_BUFFER struct buffer inputs = { 0 };
	AUTO_BUFFER struct buffer text = { 0 };
	struct cursor list = named_texts_open(names);
	struct named_text input;

	for (size_t i = 0; i < PATCHED_NAMES_MAX && named_text_next(&list, &input); i++)
		if (!append_input(tree, input.name, &inputs, err))
			return false;
	if (!buffer_check(&inputs, err) ||
	    !source_run_job(tree->search, run_patch_job, stored_body(&tree->series),
			    buffer_bytes(&inputs), &text, err))
		return false;
	found->file = (struct located_file){
		.origin = tree->origin,
		.member = { .number = 1,
			    .mtime = tree->origin.stamp.mtime_ns / 1000000000,
			    .content = content_of_bytes(buffer_bytes(&text)),
			    .key_namespace = origin_key_namespace(&tree->origin) },
	};
	TEXT_SET(found->file.name.text, path);
	return stored_from_bytes(&found->patched, buffer_bytes(&text),
				 &(struct store_key){ found->file.member.content },
				 &workspace_of(tree->search)->scratch, err);
}

bool patched_tree_find(const struct patched_tree *tree, const char *path,
		       struct found_source *found, struct error *err)
{
	struct source_search *search = tree->search;
	AUTO_BUFFER struct buffer names = { 0 };

	if (tree->series.fd < 0 ||
	    source_run_job(search, run_patch_inputs_job, stored_body(&tree->series),
			   BYTES_OF_TEXT(path), &names, err)) {
		if (!names.size)
			return tree->find(tree, path, &found->file, err) &&
			       source_accept(search, found, err);
		if (patch(tree, path, buffer_bytes(&names), found, err))
			return source_accept(search, found, err);
	}
	if (err->kind == ERR_NOT_FOUND)
		return false;
	search->needs_checksum = true;
	error_prefix(err, "%s", text_base_name(tree->origin.path.text));
	return source_refuse(search, err);
}
