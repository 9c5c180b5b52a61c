#include "worker/jobs/open_files.h"

enum {
	FILES_MAX = 64
};

#define FILE_BYTES_MAX (2 * GIB)

static void drop_oldest(struct open_files *open, size_t count)
{
	for (size_t i = 0; i < open->count; i++)
		if (i < count)
			debug_file_release(open->items[i]);
		else
			open->items[i - count] = open->items[i];
	open->count -= count;
}

void open_files_fini(struct open_files *open)
{
	drop_oldest(open, open->count);
	array_fini(open);
}

struct debug_file *open_files_find(struct open_files *open, uint64_t version)
{
	struct debug_file **files = open->items;

	for (size_t i = open->count; i-- > 0;) {
		struct debug_file *found = files[i];

		if (found->version != version)
			continue;
		if (!debug_file_is_intact(found))
			return NULL;
		while (++i < open->count)
			files[i - 1] = files[i];
		return files[i - 1] = found;
	}
	return NULL;
}

void open_files_trim(struct open_files *open)
{
	size_t count = open->count, kept = 0;

	for (uint64_t bytes = 0; kept < count && kept < FILES_MAX && bytes < FILE_BYTES_MAX; kept++)
		bytes += open->items[count - 1 - kept]->image.size;
	drop_oldest(open, count - kept);
}
