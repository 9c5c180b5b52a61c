/*
 * Nothing records a kernel's root, and /home/ann/kernel/linux/mm/slub.c has two folders that might
 * be the top one. So the root is the folder in which the answer shows the most of a kernel's own;
 * of equals, one whose name starts with "linux".
 */
#include "cli/oops/kernel_paths.h"

#include "base/source_path.h"
#include "base/text.h"

static const char *const top_folders[] = {
	"/arch/", "/include/",  "/block/",    "/certs/",  "/crypto/", "/drivers/", "/fs/",
	"/init/", "/io_uring/", "/ipc/",      "/kernel/", "/lib/",    "/mm/",      "/net/",
	"/rust/", "/samples/",  "/security/", "/sound/",  "/virt/",
};

/* A place where a path's root might end. */
struct split {
	const char *slash; /* before the top folder */
	uint64_t root;     /* the hash of what comes before */
	unsigned folder;
	bool is_named_linux;
};

void kernel_paths_fini(struct kernel_paths *paths)
{
	key_map_fini(&paths->roots);
}

/* Start with a zeroed `split`. */
static bool next_split(const char *path, struct split *split)
{
	/* arch/x86 has a kernel, an mm and an include of its own. */
	if (split->slash && (text_starts_with(split->slash, "/arch/") ||
			     text_starts_with(split->slash, "/include/")))
		return false;
	for (const char *from = split->slash ?: path, *slash = split->slash ? from + 1 : path;
	     (slash = strchr(slash, '/')); from = slash++) {
		split->root = hash_bytes(split->root, BYTES(from, (size_t)(slash - from)));
		split->slash = slash;
		split->is_named_linux = text_starts_with(from, "/linux");
		for (split->folder = 0; split->folder < COUNT_OF(top_folders); split->folder++)
			if (text_starts_with(slash, top_folders[split->folder]))
				return true;
	}
	return false;
}

bool kernel_paths_learn(struct kernel_paths *paths, const cJSON *result, struct error *err)
{
	const cJSON *frame;
	struct path path;

	cJSON_ArrayForEach(frame, json_get(result, "frames")) {
		if (!source_path_canonical(json_get_text(frame, "file") ?: "", &path))
			continue;
		for (struct split split = { 0 }; next_split(path.text, &split);) {
			const uint64_t *seen = key_map_find(&paths->roots, split.root);

			if (!key_map_put(&paths->roots, split.root,
					 (seen ? *seen : 0) | UINT64_C(1) << split.folder, err))
				return false;
		}
	}
	return true;
}

void kernel_paths_append(const struct kernel_paths *paths, const cJSON *result, const char *path,
			 struct buffer *out)
{
	bool in_vmlinux = text_equal(json_get_text(result, "module") ?: "", "vmlinux");
	struct path canonical;
	int most = 0;

	if (!source_path_canonical(path, &canonical))
		canonical.text[0] = '\0';
	for (struct split split = { 0 }; next_split(canonical.text, &split);) {
		const uint64_t *seen = key_map_find(&paths->roots, split.root);
		int count = seen ? __builtin_popcountll(*seen) : 1;
		/* A module of one's own may be under /var/lib or ~/drivers. */
		bool is_evident = in_vmlinux || text_starts_with(split.slash, "/arch/") ||
				  text_starts_with(split.slash, "/include/linux/");

		if (2 * count + split.is_named_linux > most && (count > 1 || is_evident)) {
			most = 2 * count + split.is_named_linux;
			path = split.slash + 1;
		}
	}
	text_append_printable(out, path);
}
