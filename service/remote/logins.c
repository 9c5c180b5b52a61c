#include "service/remote/logins.h"

#include <curl/curl.h>
#include <glob.h>
#include <stdio.h>
#include <strings.h>

#include "base/deb822.h"
#include "base/text.h"
#include "worker/pool/download.h"

DEFINE_AUTO_FREE(CURLU, curl_url_cleanup)

static bool add_login(struct login_array *logins, const char *url, bool is_from_file,
		      const char *user, const char *password, struct error *err)
{
	const char *host = strstr(url, "://") ? strstr(url, "://") + strlen("://") : url;
	const char *path = strchrnul(host, '/');
	struct login login = { .is_from_file = is_from_file };

	text_copy(login.origin, sizeof login.origin, url, (size_t)(path - url));
	TEXT_SET(login.path, path);
	while (!is_from_file && text_ends_with(login.path, "/"))
		login.path[strlen(login.path) - 1] = 0;
	if ((size_t)snprintf(login.secret, sizeof login.secret, "%s:%s", user, password) >=
	    sizeof login.secret)
		return fail(err, ERR_BAD_REQUEST, "the credentials for %s are too long",
			    login.origin);
	return array_add(logins, err, login);
}

bool logins_add(struct login_array *logins, const char *url, const char *user, const char *password,
		struct error *err)
{
	return add_login(logins, url, false, user, password, err);
}

bool logins_add_from_url(struct login_array *logins, const char *url, struct error *err)
{
	AUTO(curl_url_cleanup) CURLU *parsed = curl_url();
	struct path clean = url_without_credentials(url);
	char *user = NULL, *password = NULL;

	if (text_equal(clean.text, url))
		return true;
	if (!parsed || curl_url_set(parsed, CURLUPART_URL, url, 0) != CURLUE_OK)
		return fail(err, ERR_BAD_REQUEST, "%s: its user or password needs %%XX escapes",
			    clean.text);
	curl_url_get(parsed, CURLUPART_USER, &user, CURLU_URLDECODE);
	curl_url_get(parsed, CURLUPART_PASSWORD, &password, CURLU_URLDECODE);

	bool done = logins_add(logins, clean.text, user ?: "", password ?: "", err);
	curl_free(user);
	curl_free(password);
	return done;
}

struct auth_entry {
	struct path machine;
	char user[1024], password[2048];
};

/* An entry that names no scheme is for https alone, so that it is never sent in the clear. */
static bool add_entry(struct login_array *logins, const struct auth_entry *entry, struct error *err)
{
	const char *machine = entry->machine.text;
	struct path url;

	return !*machine ||
	       (path_format(&url, err, "%s%s", strstr(machine, "://") ? "" : "https://", machine) &&
		add_login(logins, url.text, true, entry->user, entry->password, err));
}

static bool read_auth_file(struct login_array *logins, const char *path, struct error *err)
{
	AUTO_BUFFER struct buffer text = { 0 };
	struct auth_entry entry = { 0 };
	char word[16];

	if (!file_read(path, MIB, &text, err))
		return fail_within(err, "%s", path);
	for (const char *rest = text_after_bom(buffer_text(&text));
	     text_next_word(&rest, DEB822_SPACES, word, sizeof word);) {
		if (*word == '#') {
			rest = strchrnul(rest, '\n');
		} else if (text_equal(word, "login")) {
			text_next_word(&rest, DEB822_SPACES, entry.user, sizeof entry.user);
		} else if (text_equal(word, "password")) {
			text_next_word(&rest, DEB822_SPACES, entry.password, sizeof entry.password);
		} else if (text_lists_word("machine default", word)) {
			if (!add_entry(logins, &entry, err))
				return false;
			entry = (struct auth_entry){ 0 };
			/* A netrc's entry for all other hosts is for none of ours. */
			if (text_equal(word, "machine"))
				text_next_word(&rest, DEB822_SPACES, entry.machine.text,
					       sizeof entry.machine.text);
		}
	}
	return add_entry(logins, &entry, err);
}

bool logins_read(struct login_array *logins, const char *path, struct error *err)
{
	SCOPED(globfree) glob_t found = { 0 };

	if (path)
		return read_auth_file(logins, path, err);
	glob("/etc/apt/auth.conf{,.d/*.conf}", GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (access(found.gl_pathv[i], R_OK) == 0 &&
		    !read_auth_file(logins, found.gl_pathv[i], err))
			return false;
	return true;
}

static bool applies_to(const struct login *login, const char *url)
{
	if (strncasecmp(url, login->origin, strlen(login->origin)) != 0)
		return false;

	const char *path = url + strlen(login->origin);
	if (login->is_from_file && *path == ':')
		path += 1 + strspn(path + 1, DIGITS);
	return *path == '/' && text_starts_with(path, login->path) &&
	       (login->is_from_file || strchr("/", path[strlen(login->path)]));
}

const char *logins_find(const struct login_array *logins, const char *url)
{
	const struct login *best = NULL;

	ARRAY_FOREACH(login, logins)
		if (applies_to(login, url) &&
		    (!best || (!login->is_from_file && strlen(login->path) > strlen(best->path))))
			best = login;
	return best ? best->secret : NULL;
}
