/* XML by expat, within limits. Names come without their prefix. */
#pragma once

#include "base/stream.h"

struct xml_visitor {
	bool (*start)(struct xml_visitor *self, const char *name, const char **attributes,
		      struct error *err);
	/* `text` is what came since the last tag, trimmed, and cut at 4 KiB. */
	bool (*end)(struct xml_visitor *self, const char *name, const char *text,
		    struct error *err);
};

/* The outermost element must be `root`. A DOCTYPE, and with it any entity, is refused. */
MUST_CHECK bool xml_read(struct reader *in, const char *root, struct xml_visitor *visitor,
			 struct error *err);

/* "" if there is none. */
const char *xml_attribute(const char **attributes, const char *name);
