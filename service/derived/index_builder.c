#include "service/derived/index_builder.h"

#include "base/log.h"
#include "service/derived/banners.h"

void index_builder_run(void *self)
{
	struct index_builder *builder = self;

	for (struct build_id id; index_queue_await(&builder->queue, &id);) {
		struct located_file file;
		struct error err;

		/* First, as it makes the indexes too while it has the file open. */
		if (!banners_derive(&builder->deriver, &id, &err))
			log_line(LOG_DETAIL, "cannot read the banner of %s: %s",
				 build_id_format(&id).text, err.message);
		/* The next question that misses it will ask again. */
		if (!locate(builder->deriver.locator,
			    (struct lookup){ &id, ROLE_DEBUGINFO, .may_block = true }, &file,
			    &err) ||
		    !deriver_make_indexes(&builder->deriver, &file, &err))
			log_line(LOG_DEBUG, "cannot index %s: %s", build_id_format(&id).text,
				 err.message);
		/* Until then, the next file may be one that came out of the package with this one.
		 */
		if (index_queue_length(&builder->queue) == 1)
			deriver_fini(&builder->deriver);
		index_queue_pop(&builder->queue);
	}
	deriver_fini(&builder->deriver);
}
