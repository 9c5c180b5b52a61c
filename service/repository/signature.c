/* gpgv's verdict is read from its status lines, which GnuPG's doc/DETAILS describes. */
#include "service/repository/signature.h"

#include <stdio.h>

#include "base/text.h"
#include "service/origin/command.h"

#define CLEARTEXT_START "-----BEGIN PGP SIGNED MESSAGE-----"
#define WEAK_DIGESTS "1 2 3" /* MD5, SHA-1 and RIPEMD-160 */

enum {
	GPGV_SECONDS = 60,
	STATUS_WORDS = 12,
};

struct status_line {
	char words[STATUS_WORDS][72]; /* the first is [GNUPG:] */
};

/* Of VALIDSIG. */
static bool is_allowed_key(const struct signing_keys *keys, const struct status_line *line)
{
	const char *allowed = buffer_text(&keys->fingerprints);
	char exactly[sizeof line->words[0] + 1];

	snprintf(exactly, sizeof exactly, "%s!", line->words[2]);
	return !*allowed || text_lists_word(allowed, line->words[2]) ||
	       text_lists_word(allowed, exactly) || text_lists_word(allowed, line->words[11]);
}

/* One good signature is enough, as a file may also bear those of keys that we do not have. */
static bool judge(const struct signing_keys *keys, const char *status, struct error *err)
{
	bool is_good = false, holds = false;
	char text[1024];

	error_set(err, ERR_BAD_INPUT, "it has no signature that gpgv can read");
	while (text_next_word(&status, "\n", text, sizeof text)) {
		struct status_line line = { 0 };
		const char *rest = text, *keyword = line.words[1], *key = line.words[2];

		for (size_t i = 0; i < STATUS_WORDS; i++)
			text_next_word(&rest, " ", line.words[i], sizeof line.words[i]);
		if (text_lists_word("BADSIG ERROR", keyword) &&
		    !text_equal(key, "add_keyblock_resource"))
			return fail(err, ERR_BAD_INPUT, "its signature does not match it");
		if (text_lists_word("NEWSIG GOODSIG", keyword))
			is_good = text_equal(keyword, "GOODSIG");
		else if (text_equal(keyword, "NO_PUBKEY"))
			error_set(err, ERR_BAD_INPUT,
				  "its signature is by the key %s, which is not trusted", key);
		else if (text_lists_word("EXPSIG EXPKEYSIG REVKEYSIG", keyword))
			error_set(err, ERR_BAD_INPUT,
				  "its signature by the key %s has expired or is revoked", key);
		else if (!text_equal(keyword, "VALIDSIG") || !is_good)
			continue;
		else if (text_lists_word(WEAK_DIGESTS, line.words[9]))
			error_set(err, ERR_BAD_INPUT,
				  "its signature uses a weak digest, such as SHA-1");
		else if (!is_allowed_key(keys, &line))
			error_set(err, ERR_BAD_INPUT,
				  "its signature is by the key %s, which is not named", key);
		else
			holds = true;
	}
	return holds;
}

struct descriptor_name {
	char text[32];
};

static struct descriptor_name name_of(int fd)
{
	struct descriptor_name name;

	snprintf(name.text, sizeof name.text, "/dev/fd/%d", fd);
	return name;
}

/* `detached` is the signed file; or -1, and then `output` gets the text within `signature`. */
static bool run_gpgv(struct remote *remote, const struct repository_spec *spec, int signature,
		     int detached, struct region *output, struct error *err)
{
	SCOPED(signing_keys_fini) struct signing_keys keys = { 0 };
	AUTO_REGION keyring = NO_REGION, status = NO_REGION;
	AUTO_BUFFER struct buffer lines = { 0 };

	if (!signing_keys_load(&keys, remote, spec, err) ||
	    !region_from_bytes(remote, buffer_bytes(&keys.keyring), &keyring, err) ||
	    !region_from_bytes(remote, NO_BYTES, &status, err))
		return false;

	struct descriptor_name names[] = { name_of(keyring.fd), name_of(status.fd),
					   name_of(signature), name_of(detached) };
	const char *arguments[] = { "gpgv",
				    "--homedir=/nonexistent",
				    "--log-file=/dev/null",
				    "--output=-",
				    "--keyring",
				    names[0].text,
				    "--status-fd",
				    text_base_name(names[1].text),
				    names[2].text,
				    detached >= 0 ? names[3].text : NULL,
				    NULL };
	struct command gpgv = { arguments,
				(int[]){ keyring.fd, status.fd, signature, detached, -1 },
				.output_limit = 16 * MIB, .seconds = GPGV_SECONDS,
				.stop_fd = pool_stop_fd(remote->workers->lanes[LANE_REPOSITORY]) };
	int exit_status;

	if (!command_run(&gpgv, &remote->workers->config.workspace.scratch, output, &exit_status,
			 err))
		return fail_within(err, "gpgv");
	/* gpgv does not say if the disk had no room for its verdict. */
	return fd_write(status.fd, BYTES_OF_TEXT("\n"), err) &&
	       file_read(names[1].text, MIB, &lines, err) && judge(&keys, buffer_text(&lines), err);
}

bool signature_check_inline(struct remote *remote, const struct repository_spec *spec,
			    struct region file, struct region *text, struct error *err)
{
	char start[sizeof CLEARTEXT_START] = "";

	if (!region_read(file, 0, start, strlen(CLEARTEXT_START), err) ||
	    !text_equal(start, CLEARTEXT_START))
		return fail(err, ERR_BAD_INPUT, "it has no signature");
	return run_gpgv(remote, spec, file.fd, -1, text, err);
}

bool signature_check_detached(struct remote *remote, const struct repository_spec *spec,
			      struct region signature, struct region file, struct error *err)
{
	AUTO_REGION output = NO_REGION;

	return run_gpgv(remote, spec, signature.fd, file.fd, &output, err);
}

bool signature_check_rpm(struct remote *remote, const struct repository_spec *spec,
			 struct region package, struct error *err)
{
	AUTO_REGION signature = NO_REGION, copy = NO_REGION;
	AUTO_BUFFER struct buffer result = { 0 };

	if (!listing_run(remote, INPUT_SIGNED_RPM, NULL, package, &result, err))
		return false;

	struct cursor c = cursor_over("signature", buffer_bytes(&result), BYTE_ORDER == BIG_ENDIAN);
	struct region covered = { package.fd, cursor_u64(&c) };
	covered.size = cursor_u64(&c);
	if (c.failed || !range_fits(covered.offset, covered.size, package.size))
		return fail(err, ERR_CRASHED, "the worker gave no signature");
	if (!region_from_bytes(remote, BYTES(result.data + c.offset, cursor_remaining(&c)),
			       &signature, err) ||
	    !region_from_bytes(remote, NO_BYTES, &copy, err))
		return false;

	struct region_reader in = region_reader_over(covered);
	struct fd_writer out = fd_writer_to(copy.fd);
	return reader_copy(&in.reader, covered.size, &out.writer, err) &&
	       signature_check_detached(remote, spec, signature, copy, err);
}
