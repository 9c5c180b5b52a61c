/*
 * A file's types by name, from its DWARF or from the type index that a server has stored.
 *
 * Each unit has its own copy of every type that it uses: a kernel has a thousand of task_struct.
 * Of DWARF, the index only notes where the copies are. Which of them differ is worked out when
 * their name is first asked for. A stored index has that ready, and is read as far as is needed.
 */
#pragma once

#include "inspector/types/index_data.h"

/* The file owns the index. ERR_BAD_INPUT says why a file has no DWARF to index. */
MUST_CHECK bool type_index_of(struct debug_file *file, struct catalog *catalog,
			      struct type_index **out, struct error *err);

/* Call this before reading `units`. */
MUST_CHECK bool type_index_read_units(struct type_index *index, struct error *err);

/* `position` is below `names.count`. They are in order of text, and then of kind. */
MUST_CHECK bool type_index_name(struct type_index *index, size_t position, struct type_name **name,
				struct error *err);

/* Sets *name to NULL if the file neither defines nor declares it. */
MUST_CHECK bool type_index_find(struct type_index *index, enum type_kind kind, const char *text,
				struct type_name **name, struct error *err);

/* As type_index_find(), but a definition comes first, and C++ mixes up `struct` and `class`. */
MUST_CHECK bool type_index_find_alike(struct type_index *index, enum type_kind kind,
				      const char *text, struct type_name **name, struct error *err);

/*
 * The different types of a name; the index owns them. A small file is always `exhaustive`, and a
 * stored index of a large one never.
 */
MUST_CHECK bool type_index_variants(struct type_index *index, struct type_name *name,
				    bool exhaustive, struct type_variants *out, struct error *err);

/* The same for a real file and a name that it defines, but the caller owns them. */
MUST_CHECK bool type_index_sort_copies(const struct type_index *index, const struct type_name *name,
				       bool exhaustive, struct fingerprinter fingerprinter,
				       struct type_variants *out, struct error *err);

/* If *type is a declaration that the file defines elsewhere, replaces it with the definition. */
MUST_CHECK bool type_index_complete(struct type_index *index, Dwarf_Die *type, struct error *err);

/* ERR_BAD_INPUT, which names a .dwo file, if all of the file's types are in unread ones. */
MUST_CHECK bool type_index_check_whole(const struct type_index *index, struct error *err);
