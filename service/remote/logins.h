/* The credentials for repositories. The HTTP client reads a netrc file by itself. */
#pragma once

#include "base/file.h"

struct login {
	char origin[320]; /* SCHEME://HOST, with :PORT if it has one */
	char path[1024];
	bool is_from_file; /* so it is for any port, and for all that starts with `path` */
	char secret[2048]; /* USER:PASSWORD */
};
DEFINE_ARRAY(login);

/* For all that is below `url`, which has no credentials of its own. */
MUST_CHECK bool logins_add(struct login_array *logins, const char *url, const char *user,
			   const char *password, struct error *err);

/* Takes the credentials in `url`, if it has any. */
MUST_CHECK bool logins_add_from_url(struct login_array *logins, const char *url, struct error *err);

/* Reads a file in the format of apt_auth.conf(5); with NULL, those of apt that we may read. */
MUST_CHECK bool logins_read(struct login_array *logins, const char *path, struct error *err);

/* "USER:PASSWORD" of the nearest repository, or else of the first entry of a file; or NULL. */
const char *logins_find(const struct login_array *logins, const char *url);
