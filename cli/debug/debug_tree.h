/* One kernel's place in a folder like /usr/lib/debug. No name from a server leads out of it. */
#pragma once

#include "base/file.h"
#include "base/json.h"
#include "base/key_map.h"

/* Set `root` and zero the rest. */
struct debug_tree {
	const char *root;
	struct path modules;  /* lib/modules/RELEASE */
	struct key_map taken; /* the paths that have been given out */
};

MUST_CHECK bool debug_tree_set_release(struct debug_tree *tree, const char *release,
				       struct error *err);
void debug_tree_fini(struct debug_tree *tree);

/* Chooses the `place`, relative to the root, of the file that a server's `summary` describes. */
MUST_CHECK bool debug_tree_place(struct debug_tree *tree, const cJSON *summary,
				 const struct build_id *id, struct path *place, struct error *err);

/* Links to the file at `place` from .build-id, and to a kernel from where else tools look. */
MUST_CHECK bool debug_tree_link(const struct debug_tree *tree, const char *place,
				const struct build_id *id, struct error *err);

/* Removes the link of a file that has been replaced. */
void debug_tree_unlink(const struct debug_tree *tree, const struct build_id *id);
