/*
 * Sets libcurl up for one GET. It follows no redirect by itself: each is a request of its own, so
 * that one rule decides who gets credentials, whatever their source and libcurl's version.
 */
#pragma once

#include <curl/curl.h>

#include "worker/download_protocol.h"

DEFINE_AUTO_FREE(char, curl_free)
DEFINE_AUTO_FREE(CURLU, curl_url_cleanup)

/* What every request of a job has in common. All of it is borrowed. */
struct http_options {
	const struct download_job *job;
	const char *credentials, *headers, *private_headers; /* empty for none */
};

/* A zeroed struct is ready for http_get_init(), and for http_get_fini(). */
struct http_get {
	CURL *easy;
	CURLU *first; /* the URL that was asked for, without the next two */
	char *user, *password;
	struct curl_slist *headers;
	char *url; /* of the present request */
	unsigned redirects;
	char fault[CURL_ERROR_SIZE];
};

MUST_CHECK bool http_get_init(struct http_get *get, const char *url, struct error *err);
void http_get_fini(struct http_get *get);

/* For a file:// URL its path, to be given to curl_free(); otherwise NULL. */
char *http_get_local_path(const struct http_get *get);

/* Makes `easy` ready for the first request; or for a redirect, unless `location` is NULL. */
MUST_CHECK bool http_get_prepare(struct http_get *get, const struct http_options *options,
				 const char *location, struct error *err);

/* A header of the last answer, or an empty string. It lasts until the next call. */
const char *http_get_header(const struct http_get *get, const char *name);

/* Says why libcurl failed, with no password. */
const char *http_get_fault(const struct http_get *get, CURLcode code);
