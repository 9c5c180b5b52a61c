#include "server/http/file_reply.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "base/text.h"
#include "server/http/fields.h"
#include "server/http/preconditions.h"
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
	struct store_key key =
		served->derived ? *served->derived : file_cache_key(served->file, &served->variant);
	struct etag etag;

	if (coding == CODING_IDENTITY)
		snprintf(etag.text, sizeof etag.text, "\"%s\"", store_key_format(&key).text);
	else
		snprintf(etag.text, sizeof etag.text, "W/\"%s-%s\"", store_key_format(&key).text,
			 coding_names[coding]);
	return etag;
}

/* Whether another version of the relocator may give other bytes for the same member. */
static bool is_relocators_work(const struct served_file *served)
{
	const struct identity *identity = &served->file->elf.identity;

	return served->variant.view != VIEW_ORIGINAL &&
	       (identity->relocatable ||
		view_in_effect(served->variant.view, identity) != VIEW_ORIGINAL);
}

/*
 * Each new relocator makes its files one second younger. So a date tells them apart, replicas agree
 * on it, and it is still near the member's own, which clients give to their copy.
 */
static time_t date_of(const struct served_file *served)
{
	time_t now = time(NULL), modified = MIN(served->file->member.mtime, now);

	return MIN(modified + (is_relocators_work(served) ? RELOCATOR_VERSION - 1 : 0), now);
}

static void add_cache_headers(struct request *request, const struct served_file *served,
			      enum coding coding)
{
	reply_header(request, MHD_HTTP_HEADER_ETAG, "%s", etag_of(served, coding).text);
	if (!served->derived)
		reply_header(request, MHD_HTTP_HEADER_LAST_MODIFIED, "%s",
			     field_format_date(date_of(served)).text);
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
	if (served->derived)
		return;
	reply_header(request, "X-DEBUGINFOD-FILE", "%s", file->name.text);
	if (!file->origin.loose)
		reply_header(request, "X-DEBUGINFOD-ARCHIVE", "%s", file->origin.path.text);
	/* libdebuginfod shows its callers only the headers that start like this. */
	reply_header(request, "X-DEBUGINFOD-RELINFOD-VIEW", "%s", view_name(view));
	if (served->variant.view == VIEW_PORTABLE && file->elf.relocations.unsupported)
		reply_header(request, "X-Relinfod-Unresolved", "%" PRIu64,
			     file->elf.relocations.unsupported);
}

struct selection {
	enum coding coding;
	bool allows_identity;
	const char *range; /* the header, if it is to be obeyed */
};

static bool select_representation(struct request *request, const struct served_file *served,
				  struct selection *out, struct error *err)
{
	AUTO_BUFFER struct buffer joined = { 0 };
	const char *accepted =
		request_header_lines(request, MHD_HTTP_HEADER_ACCEPT_ENCODING, &joined);

	*out = (struct selection){ field_choose_coding(accepted), field_allows_identity(accepted) };
	if (out->coding == CODING_NONE) {
		request->status = MHD_HTTP_NOT_ACCEPTABLE;
		return fail(err, ERR_BAD_REQUEST,
			    "Accept-Encoding allows none of identity, zstd and gzip");
	}
	if (!out->allows_identity)
		return true;

	/* Ranges count plain bytes. And a client may hold those, as zstd is not always at hand. */
	struct etag plain = etag_of(served, CODING_IDENTITY);
	out->range = preconditions_range(request, plain.text);
	if (out->range ||
	    (out->coding != CODING_IDENTITY &&
	     preconditions_name(request, plain.text, etag_of(served, out->coding).text)))
		out->coding = CODING_IDENTITY;
	return true;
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

/*
 * For a reply of unknown length that has no body. libmicrohttpd 0.9.75 would still send a last
 * chunk, which the client would take for the start of the next reply. This closes the connection.
 */
static void use_no_chunks(struct request *request)
{
	MHD_set_response_options(request->response, MHD_RF_HTTP_1_0_COMPATIBLE_STRICT, MHD_RO_END);
}

/* For a reply whose body is described but never sent. `size` may be MHD_SIZE_UNKNOWN. */
static bool reply_without_body(struct request *request, unsigned status, uint64_t size,
			       struct error *err)
{
	if (!reply_with(request, status,
			MHD_create_response_from_callback(size, 1, read_nothing, NULL, NULL), 0,
			err))
		return false;
	if (size == MHD_SIZE_UNKNOWN)
		use_no_chunks(request);
	return true;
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

static bool is_stored_as(const struct stored *entry, enum coding coding)
{
	return coding == (entry->encoding == ENCODING_ZSTD ? CODING_ZSTD : CODING_IDENTITY);
}

static bool reply_whole(struct request *request, struct stored *entry, enum coding coding,
			struct error *err)
{
	uint64_t size = entry->plain_size;

	if (is_stored_as(entry, coding))
		return reply_part(request, MHD_HTTP_OK, entry,
				  (struct byte_range){ 0, entry->body_size }, err);
	if (!reply_with(request, MHD_HTTP_OK, recode_response(entry, coding), size, err))
		return false;
	if (coding != CODING_IDENTITY && text_equal(request->method, "HEAD"))
		use_no_chunks(request);
	return true;
}

/* What is stored plain is sent so, unless the client refuses that. */
static enum coding coding_for(const struct selection *selection, const struct stored *entry)
{
	return selection->coding == CODING_ZSTD && entry->encoding == ENCODING_PLAIN &&
			       selection->allows_identity
		       ? CODING_IDENTITY
		       : selection->coding;
}

/* Once too many downloads are being recoded, the next are sent from a plain copy. */
static bool afford_coding(struct request *request, const struct served_file *served,
			  const struct selection *selection, struct stored *entry,
			  enum coding *coding, struct charge *charge, struct error *err)
{
	struct server *server = request->server;

	if (is_stored_as(entry, *coding) ||
	    charge_add(charge, &server->budgets.recoders, recode_memory(entry, *coding)))
		return true;
	if (!selection->allows_identity)
		return fail(
			err, ERR_BUSY,
			"too many downloads are being compressed; Accept-Encoding may allow identity");
	*coding = CODING_IDENTITY;
	if (entry->encoding == ENCODING_PLAIN)
		return true;
	stored_fini(entry);
	return file_cache_get(&server->service.files, served->file, &served->variant, NEED_PLAIN,
			      request->may_block, entry, err);
}

static bool send_entry(struct request *request, const struct served_file *served,
		       const struct selection *selection, struct error *err)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	SCOPED(charge_release) struct charge charge = { 0 };
	enum encoding_need need = selection->range                       ? NEED_PLAIN
				  : selection->coding == CODING_IDENTITY ? NEED_PLAIN_OR_ZSTD
									 : NEED_ZSTD_OR_PLAIN;

	if (served->ready && served->ready->fd >= 0)
		entry = stored_take(served->ready);
	else if (!file_cache_get(&request->server->service.files, served->file, &served->variant,
				 need, request->may_block, &entry, err))
		return false;
	if (!check_client_limit(request, entry.plain_size, err))
		return false;

	enum coding coding = coding_for(selection, &entry);
	uint64_t size = entry.plain_size;
	if (selection->range
		    ? !reply_range(request, selection->range, &entry, err)
		    : !afford_coding(request, served, selection, &entry, &coding, &charge, err) ||
			      !reply_whole(request, &entry, coding, err))
		return false;
	request->reply_charge = charge_take(&charge);
	if (request->status != MHD_HTTP_RANGE_NOT_SATISFIABLE)
		add_file_headers(request, served, coding, size);
	return true;
}

static bool index_knows_size(const struct served_file *served)
{
	return !served->variant.section && !served->derived &&
	       view_in_effect(served->variant.view, &served->file->elf.identity) == VIEW_ORIGINAL;
}

/* The Content-Length of a 200, or MHD_SIZE_UNKNOWN: no file is made just to be measured. */
static bool find_length(const struct request *request, const struct served_file *served,
			enum coding coding, uint64_t *length, struct error *err)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	struct store_key key = file_cache_key(served->file, &served->variant);
	struct store *store = request->server->service.store;

	*length = MHD_SIZE_UNKNOWN;
	if (coding == CODING_GZIP)
		return true;
	if (served->derived)
		*length = coding == CODING_IDENTITY ? served->ready->plain_size : MHD_SIZE_UNKNOWN;
	else if (coding == CODING_IDENTITY && index_knows_size(served))
		*length = served->file->member.content.size;
	else if (store_open(store, &key, ENCODING_ZSTD, request->may_block, &entry, NULL, err) ||
		 (err->kind == ERR_NOT_FOUND && coding == CODING_IDENTITY &&
		  store_open(store, &key, ENCODING_PLAIN, request->may_block, &entry, NULL, err)))
		*length = coding == CODING_ZSTD ? entry.body_size : entry.plain_size;
	else if (err->kind == ERR_WOULD_BLOCK)
		return false;
	return true;
}

/* libmicrohttpd states a length even in a 304, where only that of the 200 is allowed. */
static bool reply_not_modified(struct request *request, const struct served_file *served,
			       enum coding coding, struct error *err)
{
	uint64_t length;

	if (!find_length(request, served, coding, &length, err) ||
	    !reply_without_body(request, MHD_HTTP_NOT_MODIFIED, length, err))
		return false;
	add_cache_headers(request, served, coding);
	return true;
}

/* The index cannot tell whether a section exists, and no condition applies to one that does not. */
static bool check_exists(const struct request *request, const struct served_file *served,
			 struct error *err)
{
	SCOPED(stored_fini) struct stored section = STORED_NONE;

	return !served->variant.section ||
	       file_cache_get(&request->server->service.files, served->file, &served->variant,
			      NEED_ZSTD_OR_PLAIN, request->may_block, &section, err);
}

static bool reply_to(struct request *request, const struct served_file *served, struct error *err)
{
	uint64_t size = served->file->member.content.size;
	struct selection selection;

	if (!select_representation(request, served, &selection, err) ||
	    (index_knows_size(served) && !check_client_limit(request, size, err)))
		return false;

	struct etag etag = etag_of(served, selection.coding);
	struct representation current = { etag.text, !served->derived, date_of(served),
					  is_relocators_work(served) };
	enum precondition_verdict verdict = preconditions_evaluate(request, &current);

	if (verdict != PRECONDITIONS_HOLD && !check_exists(request, served, err))
		return false;
	if (verdict == PRECONDITION_FAILED)
		return preconditions_refuse(request, &current, err);
	if (verdict == NOT_MODIFIED)
		return reply_not_modified(request, served, selection.coding, err);
	if (!index_knows_size(served) || selection.coding != CODING_IDENTITY ||
	    !text_equal(request->method, "HEAD"))
		return send_entry(request, served, &selection, err);
	if (!reply_without_body(request, MHD_HTTP_OK, size, err))
		return false;
	add_file_headers(request, served, CODING_IDENTITY, size);
	return true;
}

bool reply_file(struct request *request, const struct served_file *served, struct error *err)
{
	const struct located_file *file = served->file;
	struct server *server = request->server;

	if (!reply_to(request, served, err))
		return false;
	if (request->status < MHD_HTTP_BAD_REQUEST && !served->derived)
		metrics_add(&server->service.metrics, 1, "http_responses_total{result=\"%s\"}",
			    file->origin.kind == ORIGIN_UPSTREAM ? "upstream"
			    : file->origin.loose                 ? "file"
								 : scan_metrics_archive_label(
                                                           &server->options->service.scan.rules,
                                                           file->origin.path.text)
							   .text);
	return true;
}
