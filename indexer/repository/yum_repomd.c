#include "base/text.h"
#include "indexer/repository/xml.h"
#include "indexer/repository/yum.h"

#define REPOMD_PATH "/repodata/repomd.xml"

struct repomd {
	struct xml_visitor visitor;
	bool in_primary;
	struct index_file primary;
};

static bool start_repomd(struct xml_visitor *self, const char *name, const char **attributes,
			 struct error *err)
{
	struct repomd *repomd = (struct repomd *)self;

	if (text_equal(name, "data"))
		repomd->in_primary = text_equal(xml_attribute(attributes, "type"), "primary");
	if (repomd->in_primary && text_equal(name, "location"))
		TEXT_SET(repomd->primary.path, xml_attribute(attributes, "href"));
	return true;
}

static bool end_repomd(struct xml_visitor *self, const char *name, const char *text,
		       struct error *err)
{
	struct repomd *repomd = (struct repomd *)self;

	if (repomd->in_primary && text_equal(name, "checksum"))
		checksum_parse(text, &repomd->primary.checksum);
	if (repomd->in_primary && text_equal(name, "size") &&
	    !text_parse_decimal(text, &repomd->primary.size))
		return fail(err, ERR_BAD_INPUT, "'%.40s' is not a size", text);
	return true;
}

bool yum_read_repomd(struct reader *in, struct index_file_array *files, struct error *err)
{
	struct repomd repomd = { { start_repomd, end_repomd } };

	if (!xml_read(in, "repomd", &repomd.visitor, err))
		return false;
	if (!*repomd.primary.path)
		return fail(err, ERR_BAD_INPUT, "it names no primary index");
	if (!repomd.primary.checksum.size || !repomd.primary.size)
		return fail(err, ERR_BAD_INPUT,
			    "it lacks the SHA-256 or the size of its primary index");
	return array_add(files, err, repomd.primary);
}

struct metalink {
	struct xml_visitor visitor;
	struct buffer *words;
};

static void add_mirror(struct buffer *words, const char *url)
{
	size_t length = strlen(url) - (text_ends_with(url, REPOMD_PATH) ? strlen(REPOMD_PATH) : 0);

	if ((text_starts_with(url, "http://") || text_starts_with(url, "https://")) &&
	    !strpbrk(url, " \t\r\n"))
		buffer_printf(words, "%.*s ", (int)length, url);
}

static bool start_metalink(struct xml_visitor *self, const char *name, const char **attributes,
			   struct error *err)
{
	return true;
}

static bool end_metalink(struct xml_visitor *self, const char *name, const char *text,
			 struct error *err)
{
	struct buffer *words = ((struct metalink *)self)->words;
	struct checksum checksum;

	if (text_equal(name, "url"))
		add_mirror(words, text);
	if (text_equal(name, "hash") && checksum_parse(text, &checksum))
		buffer_printf(words, "%s ", checksum_format(&checksum).text);
	return true;
}

bool yum_read_mirrors(struct bytes text, struct buffer *words, struct error *err)
{
	struct bytes_reader in = bytes_reader_over(text);
	struct metalink metalink = { { start_metalink, end_metalink }, words };
	struct path line;

	if (memmem(text.data, text.size, "<metalink", strlen("<metalink")))
		return xml_read(&in.reader, "metalink", &metalink.visitor, err);

	AUTO_FREE char *list = strndup((const char *)text.data, text.size);
	if (!list)
		return fail_no_memory(err);
	for (const char *rest = list; text_next_word(&rest, "\r\n", line.text, sizeof line.text);) {
		/* In apt's lists, facts about the mirror follow a tab. */
		line.text[strcspn(line.text, " \t")] = 0;
		add_mirror(words, line.text);
	}
	return true;
}
