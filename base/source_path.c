#include "base/source_path.h"

#include <ctype.h>

bool source_path_canonical(const char *path, struct path *canonical)
{
	char *text = canonical->text;
	size_t used = 0;

	for (size_t length; *(path += strspn(path, "/")); path += length) {
		length = strcspn(path, "/");
		if (length == 2 && path[0] == '.' && path[1] == '.') {
			while (used && text[--used] != '/')
				continue;
		} else if (length != 1 || path[0] != '.') {
			if (length + 2 > sizeof canonical->text - used)
				return false;
			text[used++] = '/';
			memcpy(text + used, path, length);
			used += length;
		}
	}
	if (!used)
		text[used++] = '/';
	text[used] = 0;
	return true;
}

void source_path_append(struct buffer *path, const char *part)
{
	if (!part || !*part)
		return;
	if (*part == '/' || (isalpha((uint8_t)*part) && part[1] == ':'))
		buffer_truncate(path, 0);
	if (path->size && path->data[path->size - 1] != '/')
		buffer_append_text(path, "/");
	buffer_append_text(path, part);
}
