#include "server/http/file_reply.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "server/http/fields.h"
#include "server/http/recode.h"
#include "server/http/reply.h"
#include "service/scan/scan_metrics.h"

static const char *const coding_names[] = {
	[CODING_IDENTITY] = "identity", [CODING_ZSTD] = "zstd", [CODING_GZIP] = "gzip"
};

struct etag {
	char text[96];
};

/* A compressed body is the same file each time, but need not be the same bytes: its tag is weak. */
static struct etag etag_of(const struct served_file *served, enum coding coding)
{
	struct store_key key = file_cache_key(served->file, &served->variant);
	struct etag etag;

	if (coding == CODING_IDENTITY)
		snprintf(etag.text, sizeof etag.text, "\"%s\"", store_key_format(&key).text);
	else
		snprintf(etag.text, sizeof etag.text, "W/\"%s-%s\"", store_key_format(&key).text,
			 coding_names[coding]);
	return etag;
}

static void add_cache_headers(struct request *request, const struct served_file *served,
			      enum coding coding)
{
	reply_header(request, MHD_HTTP_HEADER_ETAG, "%s", etag_of(served, coding).text);
	reply_header(request, MHD_HTTP_HEADER_LAST_MODIFIED, "%s",
		     field_format_date(served->file->member.mtime).text);
	reply_header(request, MHD_HTTP_HEADER_CACHE_CONTROL, "%s",
		     request->server->options->require_token ? "private" : "public");
	reply_header(request, MHD_HTTP_HEADER_VARY, "Accept-Encoding%s",
		     served->depends_on_user_agent ? ", User-Agent" : "");
}

static void add_file_headers(struct request *request, const struct served_file *served,
			     enum coding coding, uint64_t size)
{
	const struct located_file *file = served->file;
	enum view view = view_in_effect(served->variant.view, &file->elf.identity);

	add_cache_headers(request, served, coding);
	reply_header(request, MHD_HTTP_HEADER_CONTENT_TYPE, "application/octet-stream");
	reply_header(request, MHD_HTTP_HEADER_ACCEPT_RANGES, "bytes");
	if (coding != CODING_IDENTITY)
		reply_header(request, MHD_HTTP_HEADER_CONTENT_ENCODING, "%s", coding_names[coding]);
	reply_header(request, "X-DEBUGINFOD-SIZE", "%" PRIu64, size);
	reply_header(request, "X-DEBUGINFOD-FILE", "%s", file->name.text);
	if (!file->origin.loose)
		reply_header(request, "X-DEBUGINFOD-ARCHIVE", "%s", file->origin.path.text);
	/* libdebuginfod shows its callers only the headers that start like this. */
	reply_header(request, "X-DEBUGINFOD-RELINFOD-VIEW", "%s", view_name(view));
	if (served->variant.view == VIEW_PORTABLE && file->elf.relocations.unsupported)
		reply_header(request, "X-Relinfod-Unresolved", "%" PRIu64,
			     file->elf.relocations.unsupported);
}

/* Changes `coding` if the client's copy is in another: zstd is not always at hand to be sent. */
static bool client_has_it(const struct request *request, const struct served_file *served,
			  enum coding *coding)
{
	const char *tags = request_header(request, MHD_HTTP_HEADER_IF_NONE_MATCH);
	time_t since;

	if (!tags)
		return field_parse_date(request_header(request, MHD_HTTP_HEADER_IF_MODIFIED_SINCE),
					&since) &&
		       served->file->member.mtime <= since;
	if (field_lists_etag(tags, etag_of(served, *coding).text))
		return true;
	if (!field_lists_etag(tags, etag_of(served, CODING_IDENTITY).text))
		return false;
	*coding = CODING_IDENTITY;
	return true;
}

/* The Range header if it is to be obeyed. A date in If-Range cannot tell two relocators apart. */
static const char *range_in_force(const struct request *request, const struct served_file *served)
{
	const char *range = request_header(request, MHD_HTTP_HEADER_RANGE);
	const char *condition = request_header(request, MHD_HTTP_HEADER_IF_RANGE);
	struct byte_range unused;

	if (field_parse_range(range, UINT64_MAX, &unused) == RANGE_IGNORED)
		return NULL;
	return !condition || text_equal(condition, etag_of(served, CODING_IDENTITY).text) ? range
											  : NULL;
}

static bool check_client_limit(struct request *request, uint64_t size, struct error *err)
{
	const char *header = request_header(request, "X-DEBUGINFOD-MAXSIZE");
	uint64_t limit;

	if (!header || !text_parse_decimal(header, &limit) || !limit || size <= limit)
		return true;
	request->status = MHD_HTTP_NOT_ACCEPTABLE;
	return fail(err, ERR_TOO_LARGE,
		    "the file has %" PRIu64 " bytes, more than X-DEBUGINFOD-MAXSIZE allows", size);
}

static ssize_t read_nothing(void *context, uint64_t position, char *to, size_t capacity)
{
	return MHD_CONTENT_READER_END_WITH_ERROR;
}

/* For a reply whose body is described but never sent. */
static bool reply_without_body(struct request *request, unsigned status, uint64_t size,
			       struct error *err)
{
	return reply_with(request, status,
			  MHD_create_response_from_callback(size, 1, read_nothing, NULL, NULL), 0,
			  err);
}

static bool reply_part(struct request *request, unsigned status, struct stored *entry,
		       struct byte_range part, struct error *err)
{
	if (!reply_with(request, status,
			MHD_create_response_from_fd_at_offset64(part.size, entry->fd, part.offset),
			part.size, err))
		return false;
	entry->fd = -1;
	return true;
}

static bool reply_range(struct request *request, const char *header, struct stored *plain,
			struct error *err)
{
	struct byte_range part;

	if (field_parse_range(header, plain->plain_size, &part) != RANGE_SATISFIABLE) {
		request->status = MHD_HTTP_RANGE_NOT_SATISFIABLE;
		error_set(err, ERR_BAD_REQUEST,
			  "the range lies outside the file's %" PRIu64 " bytes", plain->plain_size);
		reply_error(request, err);
		reply_header(request, MHD_HTTP_HEADER_CONTENT_RANGE, "bytes */%" PRIu64,
			     plain->plain_size);
		return true;
	}
	if (!reply_part(request, MHD_HTTP_PARTIAL_CONTENT, plain, part, err))
		return false;
	reply_header(request, MHD_HTTP_HEADER_CONTENT_RANGE,
		     "bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64, part.offset,
		     part.offset + part.size - 1, plain->plain_size);
	return true;
}

static bool reply_whole(struct request *request, struct stored *entry, enum coding coding,
			struct error *err)
{
	uint64_t size = entry->plain_size;

	if (coding == (entry->encoding == ENCODING_ZSTD ? CODING_ZSTD : CODING_IDENTITY))
		return reply_part(request, MHD_HTTP_OK, entry,
				  (struct byte_range){ 0, entry->body_size }, err);
	if (!reply_with(request, MHD_HTTP_OK, recode_response(entry, coding == CODING_GZIP), size,
			err))
		return false;
	/*
	 * libmicrohttpd 0.9.75 ends a reply of unknown length with a last chunk even if it has no
	 * body, and the client would take that for the start of the next reply. So use no chunks.
	 */
	if (coding == CODING_GZIP && text_equal(request->method, "HEAD"))
		MHD_set_response_options(request->response, MHD_RF_HTTP_1_0_COMPATIBLE_STRICT,
					 MHD_RO_END);
	return true;
}

static bool send_entry(struct request *request, const struct served_file *served, const char *range,
		       enum coding coding, struct error *err)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	enum encoding_need need = range                       ? NEED_PLAIN
				  : coding == CODING_IDENTITY ? NEED_PLAIN_OR_ZSTD
							      : NEED_ZSTD_OR_PLAIN;

	if (!file_cache_get(&request->server->service.files, served->file, &served->variant, need,
			    request->may_block, &entry, err) ||
	    !check_client_limit(request, entry.plain_size, err))
		return false;
	if (coding == CODING_ZSTD && entry.encoding == ENCODING_PLAIN)
		coding = CODING_IDENTITY;

	uint64_t size = entry.plain_size;
	if (range ? !reply_range(request, range, &entry, err)
		  : !reply_whole(request, &entry, coding, err))
		return false;
	if (request->status != MHD_HTTP_RANGE_NOT_SATISFIABLE)
		add_file_headers(request, served, coding, size);
	return true;
}

static bool reply_not_modified(struct request *request, const struct served_file *served,
			       enum coding coding, struct error *err)
{
	SCOPED(stored_fini) struct stored section = STORED_NONE;

	/* The index cannot tell whether a section exists. */
	if (served->variant.section &&
	    !file_cache_get(&request->server->service.files, served->file, &served->variant,
			    NEED_ZSTD_OR_PLAIN, request->may_block, &section, err))
		return false;
	/* The length cannot be left out (see reply_whole()), and caches ignore it in a 304. */
	if (!reply_without_body(request, MHD_HTTP_NOT_MODIFIED, 0, err))
		return false;
	add_cache_headers(request, served, coding);
	return true;
}

static bool reply_to(struct request *request, const struct served_file *served, struct error *err)
{
	const struct located_file *file = served->file;
	const char *range = range_in_force(request, served);
	enum coding coding = range ? CODING_IDENTITY
				   : field_choose_coding(request_header(
					     request, MHD_HTTP_HEADER_ACCEPT_ENCODING));
	bool index_knows_size =
		!served->variant.section &&
		view_in_effect(served->variant.view, &file->elf.identity) == VIEW_ORIGINAL;

	if (client_has_it(request, served, &coding))
		return reply_not_modified(request, served, coding, err);
	if (index_knows_size && !check_client_limit(request, file->member.content.size, err))
		return false;
	if (!index_knows_size || range || coding != CODING_IDENTITY ||
	    !text_equal(request->method, "HEAD"))
		return send_entry(request, served, range, coding, err);
	if (!reply_without_body(request, MHD_HTTP_OK, file->member.content.size, err))
		return false;
	add_file_headers(request, served, coding, file->member.content.size);
	return true;
}

bool reply_file(struct request *request, const struct served_file *served, struct error *err)
{
	const struct located_file *file = served->file;
	struct server *server = request->server;

	if (!reply_to(request, served, err))
		return false;
	if (request->status < MHD_HTTP_BAD_REQUEST)
		metrics_add(&server->service.metrics, 1, "http_responses_total{result=\"%s\"}",
			    file->origin.kind == ORIGIN_UPSTREAM ? "upstream"
			    : file->origin.loose                 ? "file"
								 : scan_metrics_archive_label(
                                                           &server->options->service.scan.rules,
                                                           file->origin.path.text)
							   .text);
	return true;
}
