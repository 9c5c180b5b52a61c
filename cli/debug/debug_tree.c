#include "cli/debug/debug_tree.h"

#include <ctype.h>
#include <stdio.h>

#include "base/text.h"
#include "elf/module_file.h"

/* Each step goes down, to a name that is neither hidden nor taken for a flag. */
static bool is_plain_path(const char *path)
{
	for (const char *at = path;; at++) {
		bool starts_name = at == path || at[-1] == '/';

		if (!*at)
			return !starts_name && at - path <= NAME_MAX;
		if (!isalnum((uint8_t)*at) && *at != '_' &&
		    (starts_name || !strchr("/.-+~,=@:", *at)))
			return false;
	}
}

static bool is_plain_name(const char *name)
{
	return is_plain_path(name) && !strchr(name, '/');
}

/* Such as a kernel's `build`, which leads to its headers. */
static bool passes_link(const struct debug_tree *tree, const char *place)
{
	struct error ignored;
	struct stat status;
	struct path path;

	for (const char *slash = place + strlen(tree->modules.text); slash;
	     slash = strchr(slash + 1, '/'))
		if (!path_format(&path, &ignored, "%s/%.*s", tree->root, (int)(slash - place),
				 place) ||
		    (lstat(path.text, &status) == 0 && S_ISLNK(status.st_mode)))
			return true;
	return false;
}

bool debug_tree_set_release(struct debug_tree *tree, const char *release, struct error *err)
{
	if (!is_plain_name(release))
		return fail(err, ERR_BAD_INPUT, "the release '%.100s' cannot name a folder",
			    release);
	return path_format(&tree->modules, err, "lib/modules/%s", release);
}

void debug_tree_fini(struct debug_tree *tree)
{
	key_map_fini(&tree->taken);
}

/* What follows modules/RELEASE/ in its package, as in kernel/fs/xfs/xfs.ko.debug. */
static bool packaged_place(const struct debug_tree *tree, const cJSON *summary, struct path *place)
{
	const cJSON *source = json_get(summary, "debuginfo");
	const char *name = json_get_text(source, "member") ?: json_get_text(source, "path") ?: "";
	const char *folder = strchr(tree->modules.text, '/'), *tail = strstr(name, folder);
	struct error ignored;

	if (!tail || tail[strlen(folder)] != '/')
		return false;
	tail += strlen(folder) + 1;
	return is_plain_path(tail) &&
	       path_format(place, &ignored, "%s/%.*s", tree->modules.text,
			   (int)(strlen(tail) - module_file_suffix_length(tail)), tail) &&
	       (text_ends_with(place->text, ".ko") || text_ends_with(place->text, ".ko.debug"));
}

static bool is_free(const struct debug_tree *tree, const struct path *place)
{
	return !key_map_find(&tree->taken, hash_text(0, place->text)) &&
	       !passes_link(tree, place->text);
}

static bool choose_place(const struct debug_tree *tree, const cJSON *summary,
			 const struct build_id *id, struct path *place, struct error *err)
{
	const char *name = json_get_text(summary, "name") ?: "", *modules = tree->modules.text;

	if (text_equal(json_get_text(summary, "kind") ?: "", "kernel"))
		return path_format(place, err, "%s/vmlinux", modules);
	if (packaged_place(tree, summary, place) && is_free(tree, place))
		return true;
	if (is_plain_name(name) && path_format(place, err, "%s/extra/%s.ko", modules, name) &&
	    is_free(tree, place))
		return true;
	return path_format(place, err, "%s/extra/%s/%s.ko", modules, build_id_format(id).text,
			   is_plain_name(name) ? name : "module");
}

bool debug_tree_place(struct debug_tree *tree, const cJSON *summary, const struct build_id *id,
		      struct path *place, struct error *err)
{
	if (!choose_place(tree, summary, id, place, err))
		return false;
	if (!is_free(tree, place))
		return fail(err, ERR_CONFLICT, "%s is taken, or lies behind a symbolic link",
			    place->text);
	return key_map_put(&tree->taken, hash_text(0, place->text), 0, err);
}

/* `up` leads from the folder of `name` back to the root. */
static bool make_link(const struct debug_tree *tree, const char *name, const char *up,
		      const char *place, struct error *err)
{
	struct path link, target, file;

	if (!path_format(&link, err, "%s/%s", tree->root, name) ||
	    !path_format(&file, err, "%s/%s", tree->root, place) ||
	    !path_format(&target, err, "%s%s", up, place))
		return false;
	/* In Debian's own tree, the file is here and the link is there. */
	if (file_is_same(link.text, file.text))
		return true;
	unlink(link.text);
	return file_make_dirs(path_parent(link.text).text, err) &&
	       (symlink(target.text, link.text) == 0 ||
		fail_errno(err, "cannot create %s", link.text));
}

static struct path build_id_link(const struct build_id *id)
{
	struct build_id_text hex = build_id_format(id);
	struct path link;

	snprintf(link.text, sizeof link.text, ".build-id/%.2s/%s.debug", hex.text, hex.text + 2);
	return link;
}

bool debug_tree_link(const struct debug_tree *tree, const char *place, const struct build_id *id,
		     struct error *err)
{
	struct path in_boot;

	if (!make_link(tree, build_id_link(id).text, "../../", place, err))
		return false;
	return !text_equal(text_base_name(place), "vmlinux") ||
	       (path_format(&in_boot, err, "boot/vmlinux-%s", text_base_name(tree->modules.text)) &&
		make_link(tree, in_boot.text, "../", place, err) &&
		make_link(tree, text_base_name(in_boot.text), "", place, err));
}

void debug_tree_unlink(const struct debug_tree *tree, const struct build_id *id)
{
	struct error ignored;
	struct path link;

	if (id->size && path_format(&link, &ignored, "%s/%s", tree->root, build_id_link(id).text))
		unlink(link.text);
}
