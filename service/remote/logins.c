#include "service/remote/logins.h"

#include <curl/curl.h>
#include <glob.h>
#include <stdio.h>
#include <strings.h>

#include "base/text.h"
#include "worker/pool/download.h"

#define SPACES " \t\r\n"

DEFINE_AUTO_FREE(CURLU, curl_url_cleanup)

static bool add_login(struct login_array *logins, const char *url, bool any_port, const char *user,
		      const char *password, struct error *err)
{
	const char *host = strstr(url, "://") ? strstr(url, "://") + strlen("://") : url;
	const char *path = strchrnul(host, '/');
	struct login login = { .any_port = any_port };

	text_copy(login.origin, sizeof login.origin, url, (size_t)(path - url));
	text_copy(login.path, sizeof login.path, path, SIZE_MAX);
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
	     text_next_word(&rest, SPACES, word, sizeof word);) {
		if (*word == '#') {
			rest = strchrnul(rest, '\n');
		} else if (text_equal(word, "login")) {
			text_next_word(&rest, SPACES, entry.user, sizeof entry.user);
		} else if (text_equal(word, "password")) {
			text_next_word(&rest, SPACES, entry.password, sizeof entry.password);
		} else if (text_equal(word, "machine")) {
			if (!add_entry(logins, &entry, err))
				return false;
			entry = (struct auth_entry){ 0 };
			text_next_word(&rest, SPACES, entry.machine.text,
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

const char *logins_find(const struct login_array *logins, const char *url)
{
	ARRAY_FOREACH(login, logins) {
		if (strncasecmp(url, login->origin, strlen(login->origin)) != 0)
			continue;

		const char *rest = url + strlen(login->origin);
		if (login->any_port && *rest == ':')
			rest += 1 + strspn(rest + 1, "0123456789");
		if (*rest == '/' && text_starts_with(rest, login->path))
			return login->secret;
	}
	return NULL;
}
