#include "inspector/isf/banner.h"

#include <nettle/base64.h>

#include "base/text.h"
#include "elf/kernel_banner.h"
#include "inspector/addresses/index/kernel_table.h"
#include "inspector/addresses/kernel_image.h"

/* Volatility searches a whole image for each, so a blank one would match any. */
static const char *checked(const char *banner)
{
	return banner && text_starts_with(banner, "Linux version ") ? banner : NULL;
}

static const char *find(const struct debug_file *symbols, const struct debug_file *contents)
{
	return symbols && contents ? checked(elf_kernel_banner(&symbols->image, &contents->image))
				   : NULL;
}

const char *banner_of_pair(const struct debug_pair *pair)
{
	const char *banner = find(pair->debuginfo, pair->debuginfo);

	banner = banner ?: find(pair->debuginfo, pair->executable);
	return banner ?: find(pair->executable, pair->executable);
}

bool banner_derive(struct debug_file *file, struct catalog *catalog, struct buffer *out,
		   struct error *err)
{
	struct debug_pair pair = { .debuginfo = file };

	if (!banner_of_pair(&pair) && !catalog->open(catalog, &file->identity.build_id,
						     ROLE_EXECUTABLE, &pair.executable, err))
		return false;

	const char *banner = banner_of_pair(&pair) ?: "";
	buffer_append(out, banner, strnlen(banner, BANNER_MAX));
	return buffer_check(out, err);
}

bool query_indexed_banner(struct query *query, struct error *err)
{
	struct catalog *catalog = query->catalog;
	const struct kernel_table *table = NULL;
	struct debug_file *index;
	struct build_id id;

	if (!query_build_id(query, "build_id", &id, err))
		return false;
	if (catalog->open_index && catalog->open_index(catalog, &id, INDEX_ADDRESSES, &index))
		table = kernel_table_of(index);
	if (!table || !checked(table->banner))
		return fail(err, ERR_NOT_FOUND, "no banner is indexed");
	buffer_append_text(&query->text, table->banner);
	return true;
}

void banner_encode(const char *banner, struct buffer *out)
{
	size_t size = strlen(banner) + 1;
	char *room = buffer_extend(out, BASE64_ENCODE_RAW_LENGTH(size));

	if (room)
		base64_encode_raw(room, size, (const uint8_t *)banner);
}
