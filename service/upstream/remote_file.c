#include "service/upstream/remote_file.h"

#include "base/text.h"
#include "indexer/digest.h"
#include "indexer/scan_records.h"
#include "worker/pool/file_client.h"

/* Raise it when a scan_record's bytes change their meaning: ours is one, as it lies in memory. */
enum {
	RECORD_FORMAT = 1,
	RECORD_SIZE_MAX = 3 * PATH_MAX,
};

struct store_key remote_key_of(const struct remote_name *name)
{
	const uint64_t recipe[] = { RECORD_FORMAT, RELOCATOR_VERSION, sizeof(struct scan_record),
				    name->kind };
	struct bytes id = BYTES(name->id.data, name->id.size);
	struct store_key key = { .content = content_of_bytes(id) };

	key = store_key_derive(key, BYTES_OF(recipe));
	key = store_key_derive(key, id);
	return store_key_derive(key, BYTES_OF_TEXT(name->source.text));
}

static uint64_t namespace_of(const struct remote_name *name)
{
	struct store_key key = remote_key_of(name);

	return key_namespace_of(BYTES_OF(key.variant), 0);
}

/* A record's `detail` is the archive that upstream named, if any. */
static void fill_located(const struct remote_name *name, const struct scan_record *record,
			 struct located_file *located)
{
	*located = (struct located_file){
		.origin = { ORIGIN_UPSTREAM, !*record->detail,
			    .upstream = { *name, record->member.content } },
		.member = record->member,
	};
	if (record->type == RECORD_ELF)
		located->elf = record->elf;
	located->elf.identity.build_id = name->id;
	TEXT_SET(located->name.text, record->name);
	TEXT_SET(located->origin.path.text, located->origin.loose ? record->name : record->detail);
}

bool remote_file_recall(const struct upstream_context *upstream, const struct remote_name *name,
			bool may_block, struct located_file *located, struct error *err)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	struct store_key key = remote_key_of(name);
	uint8_t bytes[RECORD_SIZE_MAX];
	struct scan_record record;

	err->kind = ERR_NOT_FOUND;
	if (store_open(upstream->store, &key, ENCODING_PLAIN, may_block, &entry, NULL, err) &&
	    entry.body_size <= sizeof bytes &&
	    region_read(stored_body(&entry), 0, bytes, entry.body_size, err)) {
		struct cursor c = cursor_over("record", BYTES(bytes, entry.body_size), false);

		if (scan_record_read(&c, &record)) {
			fill_located(name, &record, located);
			return true;
		}
	}
	return fail(err, err->kind == ERR_WOULD_BLOCK ? ERR_WOULD_BLOCK : ERR_NOT_FOUND,
		    "it has not come from upstream lately");
}

static bool write_record(const struct upstream_context *upstream, const struct remote_name *name,
			 const struct scan_record *record, struct error *err)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	AUTO_BUFFER struct buffer bytes = { 0 };
	struct buffer_writer out = buffer_writer_to(&bytes);
	struct store_key key = remote_key_of(name);

	if (!scan_record_write(record, &out.writer, err) ||
	    !stored_from_bytes(&entry, buffer_bytes(&bytes), &key,
			       &upstream->workers->config.workspace.scratch, err))
		return false;
	/* An earlier record may be of other bytes. */
	store_remove(upstream->store, &key, ENCODING_PLAIN);
	store_admit(upstream->store, &key, &entry, ADMIT_REQUESTED);
	return true;
}

/* What a worker has made of the download. Nothing is stored until it has passed the check. */
struct inspection {
	struct entry_sink sink;
	const struct upstream_context *upstream;
	const struct transfer *download;
	struct spool records;
	struct store_key key;
	struct stored entry;
};

static void inspection_fini(struct inspection *inspection)
{
	spool_fini(&inspection->records);
	stored_fini(&inspection->entry);
}

static bool wants_all(struct entry_sink *self, const struct store_key *key)
{
	return true;
}

static void hold_entry(struct entry_sink *self, const struct store_key *key, struct stored *entry)
{
	struct inspection *inspection = (struct inspection *)self;

	stored_fini(&inspection->entry);
	inspection->key = *key;
	inspection->entry = stored_take(entry);
}

static bool check_elf(struct inspection *inspection, const struct remote_name *name,
		      const char *path, struct scan_record *found, struct error *err)
{
	const struct transfer *download = inspection->download;
	struct scan_job head = { .size = download->size,
				 .mtime = download->mtime,
				 .key_namespace = namespace_of(name),
				 .loose = true,
				 .threads = cpu_count() };

	if (!file_client_scan(inspection->upstream->workers->lanes[LANE_FILES], &head, path,
			      download->fd, &inspection->sink, &inspection->records, err))
		return false;

	struct cursor c = cursor_over("records", spool_bytes(&inspection->records), false);
	while (scan_record_read(&c, found))
		if (found->type == RECORD_ELF)
			return build_id_equal(&found->elf.identity.build_id, &name->id) ||
			       fail(err, ERR_BAD_INPUT, "it has build id %s",
				    build_id_format(&found->elf.identity.build_id).text);
	return fail(err, ERR_BAD_INPUT, "it is not an ELF file with a build id");
}

/* A source has nothing to be checked against. */
static bool describe_source(const struct transfer *download, struct scan_record *found,
			    struct error *err)
{
	struct region_reader in =
		region_reader_over((struct region){ download->fd, 0, download->size });

	*found = (struct scan_record){
		.type = RECORD_FILE,
		.member = { .number = 1, .packed_size = download->size, .mtime = download->mtime },
	};
	return content_of_stream(&in.reader, &found->member.content, err);
}

static bool admit_entry(struct inspection *inspection)
{
	return inspection->entry.fd < 0 ||
	       store_admit(inspection->upstream->store, &inspection->key, &inspection->entry,
			   ADMIT_REQUESTED);
}

/* The original is kept beside the relocated view, so that no view needs upstream again. */
static bool store_views(struct inspection *inspection, const struct member *member, bool *is_stored,
			struct error *err)
{
	struct extract_job head = { .size = inspection->download->size,
				    .loose = true,
				    .threads = cpu_count(),
				    .target = { *member, VIEW_ORIGINAL } };
	struct store_key original = extraction_key(&head.target);
	struct store *store = inspection->upstream->store;
	struct store_key first = inspection->entry.fd < 0 ? original : inspection->key;

	*is_stored = admit_entry(inspection);
	if (store_contains(store, &original, ENCODING_ZSTD))
		return true;
	if (!file_client_extract(inspection->upstream->workers->lanes[LANE_FILES], &head,
				 &(struct extraction_array){ 0 }, inspection->download->fd,
				 &inspection->sink, err))
		return false;
	*is_stored = admit_entry(inspection) && store_contains(store, &first, ENCODING_ZSTD);
	return true;
}

bool remote_file_adopt(const struct upstream_context *upstream, const struct remote_name *name,
		       const struct transfer *download, struct located_file *located,
		       bool *is_stored, struct error *err)
{
	SCOPED(inspection_fini)
	struct inspection inspection = { { wants_all, hold_entry },
					 upstream,
					 download,
					 spool_in(&upstream->workers->config.workspace.scratch),
					 .entry = STORED_NONE };
	struct path archive = download_header(&download->headers, "X-DEBUGINFOD-ARCHIVE");
	struct path file = name->kind == REMOTE_SOURCE
				   ? name->source
				   : download_header(&download->headers, "X-DEBUGINFOD-FILE");
	struct scan_record record;

	if (!*file.text)
		TEXT_SET(file.text, build_id_format(&name->id).text);
	if (name->kind == REMOTE_SOURCE ? !describe_source(download, &record, err)
					: !check_elf(&inspection, name, file.text, &record, err))
		return false;
	record.member.key_namespace = namespace_of(name);
	record.name = file.text;
	record.detail = archive.text;
	fill_located(name, &record, located);
	return store_views(&inspection, &record.member, is_stored, err) &&
	       write_record(upstream, name, &record, err);
}
