/*
 * One GET by libcurl, in a LANE_UPSTREAM worker, which writes the body to a file and looks at none
 * of it. Proxies of the environment, redirects, a netrc file and file:// URLs work. Credentials go
 * to the URL's own scheme, host and port alone, and are in no message. It blocks.
 *
 * NETRC names another netrc file than ~/.netrc, and SSL_CERT_FILE other authorities than the
 * system's. --max-job-time ends only a worker that hangs, never a download that is slow.
 */
#pragma once

#include "worker/download_protocol.h"
#include "worker/pool/lanes.h"

struct download_request {
	const char *url;
	const char *credentials;  /* "USER:PASSWORD"; or NULL, for the URL's or the netrc's */
	struct validators unless; /* makes the request conditional */
	uint64_t offset, size;    /* a Range, unless both are 0; `size` 0 is to the end */
	uint64_t size_limit;      /* of the whole file */
	double stall_seconds;     /* without a byte, after which it fails; 0 is never */
	/*
	 * Borrowed. Each byte goes to its own offset in the remote file, and nothing is truncated.
	 * If the server ignores the Range, the bytes outside it are passed over, not written.
	 */
	int fd;
	/*
	 * May be NULL. Called on the caller's thread when the worker has written all from `offset`
	 * up to `end`: after each MiB or so, and at least each second. False ends the download.
	 */
	bool (*go_on)(void *context, uint64_t end);
	void *context;
	/* What `go_on` was told of is never written again: a worker's death then counts as a cut.
	 */
	bool writes_once;

	/* Asked at the same time as `url`. The first of all to send some of the file is kept. */
	struct string_array alternatives;
	/* Lines of "Name: value", or NULL. The private ones go only where credentials do. */
	const char *headers, *private_headers;
	bool decode;                   /* offers and undoes content codings; not with a Range */
	struct buffer *answer_headers; /* may be NULL; is replaced, for download_header() */

	bool is_post;       /* with an empty body */
	bool takes_refusal; /* the page of a status from 400 up counts as the file, as 202's does */
};

/*
 * True for the whole body or Range, and for 304. ERR_NOT_FOUND for 404 and 410, ERR_LIMIT past
 * `size_limit`, ERR_DISK_FULL, and ERR_BUSY for every other fault of the server or network. Of
 * several URLs, ERR_NOT_FOUND is the answer of all. A message names no URL.
 */
MUST_CHECK bool download_run(const struct workers *workers, const struct download_request *request,
			     struct download *out, struct error *err);

/* Empty if the answer had no such header. */
struct path download_header(const struct buffer *answer_headers, const char *name);

/* `url` without its user and password, for logs and answers. */
struct path url_without_credentials(const char *url);
