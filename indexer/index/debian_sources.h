/* Finding a .dsc, its parts and their members. Each fails with ERR_NOT_FOUND if there is none. */
#pragma once

#include "indexer/debian_source.h"
#include "indexer/index/locations.h"

/* That of the source package and version from which `id` was built. Uploads come last. */
MUST_CHECK bool index_find_dsc(struct index *index, const struct build_id *id,
			       origin_filter *accepts, struct origin *dsc, struct error *err);

/* By its digest, wherever it lies. */
MUST_CHECK bool index_find_debian_part(struct index *index, const struct debian_part *part,
				       origin_filter *accepts, struct origin *found,
				       struct error *err);

/* The one folder that holds all files of a tarball, as "/hello-2.10"; empty if there is none. */
MUST_CHECK bool index_read_top_folder(struct index *index, const struct origin *tarball,
				      struct path *top, struct error *err);

/* The one folder of a tarball below which all of `paths`, a list that ends in NULL, are files. */
MUST_CHECK bool index_find_folder_with(struct index *index, const struct origin *tarball,
				       const char *const *paths, struct path *folder,
				       struct error *err);

/* As tar leaves it: the last member of that name, and none from an archive within. */
MUST_CHECK bool index_find_in_tarball(struct index *index, const struct origin *tarball,
				      const char *name, struct located_file *found,
				      struct error *err);
