#include "service/origin/rules.h"

#include "base/text.h"
#include "indexer/archive_names.h"
#include "indexer/debian_source.h"

static void pattern_free(regex_t *pattern)
{
	if (pattern)
		regfree(pattern);
	free(pattern);
}

void scan_rules_fini(struct scan_rules *rules)
{
	ARRAY_FOREACH(each, &rules->archives)
		free(each->suffix);
	array_fini(&rules->archives);
	pattern_free(TAKE(rules->include));
	pattern_free(TAKE(rules->exclude));
}

bool scan_rules_add_archive(struct scan_rules *rules, const char *text, struct error *err)
{
	if (!*text)
		return fail(err, ERR_BAD_REQUEST,
			    "expected EXT or EXT=CMD, such as .tar.lzo=lzop -dc");

	AUTO_FREE char *suffix = strdup(text);
	struct archive_rule *rule = suffix ? array_extend(&rules->archives, 1) : NULL;
	if (!rule)
		return fail_no_memory(err);

	char *command = strchr(suffix, '=');
	if (command)
		*command++ = 0;
	*rule = (struct archive_rule){ TAKE(suffix),
				       command && *command && !text_equal(command, "cat") ? command
											  : NULL };
	return true;
}

bool scan_rules_default_to_all(struct scan_rules *rules, struct error *err)
{
	if (rules->loose_files || rules->archives.count)
		return true;
	rules->loose_files = rules->image_blobs = true;
	for (const char *const *suffix = archive_suffixes; *suffix; suffix++)
		if (!scan_rules_add_archive(rules, *suffix, err))
			return false;
	return scan_rules_add_archive(rules, DSC_SUFFIX, err);
}

bool scan_rules_set_pattern(regex_t **pattern, const char *text, struct error *err)
{
	AUTO_FREE regex_t *compiled = malloc(sizeof *compiled);
	char reason[128];

	if (!compiled)
		return fail_no_memory(err);

	int code = regcomp(compiled, text, REG_EXTENDED | REG_NOSUB);
	if (code) {
		regerror(code, compiled, reason, sizeof reason);
		return fail(err, ERR_BAD_REQUEST, "bad regular expression '%s': %s", text, reason);
	}
	pattern_free(*pattern);
	*pattern = TAKE(compiled);
	return true;
}

bool scan_rules_allow(const struct scan_rules *rules, const char *path)
{
	return (!rules->include || regexec(rules->include, path, 0, NULL, 0) == 0) &&
	       (!rules->exclude || regexec(rules->exclude, path, 0, NULL, 0) != 0);
}

const struct archive_rule *scan_rules_archive(const struct scan_rules *rules, const char *path)
{
	static const struct archive_rule image_blob = { "" };
	const struct archive_rule *all = rules->archives.items, *best = NULL;

	for (size_t i = 0; i < rules->archives.count; i++)
		if (text_ends_with(path, all[i].suffix) &&
		    (!best || strlen(all[i].suffix) >= strlen(best->suffix)))
			best = &all[i];
	/* A .dsc is no use without its parts, unless a command unpacks it. */
	for (size_t i = 0; !best && i < rules->archives.count; i++)
		if (text_equal(all[i].suffix, DSC_SUFFIX) && !all[i].command &&
		    debian_role_of(path) != DEBIAN_NO_PART)
			best = &all[i];
	return !best && rules->image_blobs && name_is_image_blob(path) ? &image_blob : best;
}

bool scan_rules_leave_to_bytes(const struct scan_rules *rules, const char *path)
{
	const struct archive_rule *rule = scan_rules_archive(rules, path);

	return rule && !*rule->suffix && !name_is_archive(path);
}
