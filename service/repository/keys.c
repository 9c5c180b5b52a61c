#include "service/repository/keys.h"

#include <ctype.h>
#include <glob.h>

#include "base/log.h"
#include "base/text.h"

#define APT_KEYRINGS "/etc/apt/trusted.gpg{,.d/*.gpg,.d/*.asc}"
#define RPM_KEYRINGS "/etc/pki/rpm-gpg/*"

enum {
	FINGERPRINT_DIGITS = 40
};

void signing_keys_fini(struct signing_keys *keys)
{
	buffer_fini(&keys->keyring);
	buffer_fini(&keys->fingerprints);
}

static bool add_from(struct signing_keys *keys, struct remote *remote, const char *place,
		     struct error *err)
{
	struct path shown = url_without_credentials(place);
	AUTO_REGION file = NO_REGION;
	struct download answer;
	struct stat status;

	if (strstr(place, ":/")) {
		if (!remote_get_small(remote, place, NULL, (struct validators){ 0 }, &file, &answer,
				      err))
			return fail_within(err, "the key");
	} else {
		if (!file_open(place, &file.fd, &status, err))
			return fail_within(err, "the key %s", place);
		file.size = (uint64_t)status.st_size;
	}
	return listing_run(remote, INPUT_KEYS, NULL, file, &keys->keyring, err) ||
	       fail_within(err, "the key %s", strstr(place, ":/") ? shown.text : place);
}

/* One file that is no key, or is not ours to read, does not spoil the others. */
static bool add_system_keys(struct signing_keys *keys, struct remote *remote, const char *pattern,
			    struct error *err)
{
	SCOPED(globfree) glob_t found = { 0 };

	glob(pattern, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (!add_from(keys, remote, found.gl_pathv[i], err))
			log_line(LOG_DETAIL, "%s", err->message);
	return keys->keyring.size ||
	       fail(err, ERR_BAD_INPUT, "no key is named for it, and there is none in %s", pattern);
}

/* apt lets a ! follow, for "not its subkeys". */
static bool add_fingerprint(struct signing_keys *keys, const char *word)
{
	size_t digits = strspn(word, HEX_DIGITS);

	if (digits != FINGERPRINT_DIGITS || (word[digits] && !text_equal(word + digits, "!")))
		return false;
	while (*word)
		buffer_printf(&keys->fingerprints, "%c", toupper((uint8_t)*word++));
	buffer_append_text(&keys->fingerprints, " ");
	return true;
}

bool signing_keys_load(struct signing_keys *keys, struct remote *remote,
		       const struct repository_spec *spec, struct error *err)
{
	AUTO_REGION embedded = NO_REGION;
	bool names_a_file = false;
	struct path word;

	if (strstr(spec->keys, "-----BEGIN"))
		return (region_from_bytes(remote, BYTES_OF_TEXT(spec->keys), &embedded, err) &&
			listing_run(remote, INPUT_KEYS, NULL, embedded, &keys->keyring, err)) ||
		       fail_within(err, "the key in Signed-By");
	for (const char *rest = spec->keys;
	     text_next_word(&rest, " \t\r\n,", word.text, sizeof word.text);) {
		if (add_fingerprint(keys, word.text))
			continue;
		if (!add_from(keys, remote, word.text, err))
			return false;
		names_a_file = true;
	}
	return buffer_check(&keys->fingerprints, err) &&
	       (names_a_file ||
		add_system_keys(keys, remote,
				spec->format == REPOSITORY_APT ? APT_KEYRINGS : RPM_KEYRINGS, err));
}
