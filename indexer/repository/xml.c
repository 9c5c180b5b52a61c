#include "indexer/repository/xml.h"

#include <ctype.h>
#include <expat.h>
#include <inttypes.h>
#include <sys/param.h>

#include "base/text.h"

#if XML_MAJOR_VERSION == 2 && XML_MINOR_VERSION < 9
#define XML_GetCurrentLineNumber64(parser) ((uint64_t)XML_GetCurrentLineNumber(parser))
#endif

enum {
	CHUNK_SIZE = 256 << 10,
	TAG_MAX = 4 << 20,
	DEPTH_MAX = 32,
};

struct xml_reading {
	XML_Parser parser;
	const char *root;
	struct xml_visitor *visitor;
	unsigned depth;
	size_t since_event; /* bytes given to expat since it last told us anything */
	size_t length;
	char text[4096];
	bool failed;
	struct error *err;
};

DEFINE_AUTO_FREE(struct XML_ParserStruct, XML_ParserFree)

static const char *local_name(const char *name)
{
	return strchr(name, ':') ? strchr(name, ':') + 1 : name;
}

static void end_event(struct xml_reading *reading, bool succeeded)
{
	reading->since_event = reading->length = 0;
	reading->failed = !succeeded;
	if (reading->failed)
		XML_StopParser(reading->parser, false);
}

static bool check_place(struct xml_reading *reading, const char *name)
{
	if (!reading->depth && !text_equal(name, reading->root))
		return fail(reading->err, ERR_BAD_INPUT, "it holds <%.50s>, not <%s>", name,
			    reading->root);
	return ++reading->depth <= DEPTH_MAX ||
	       fail(reading->err, ERR_LIMIT, "its elements nest more than %d deep", DEPTH_MAX);
}

static void on_start(void *context, const char *name, const char **attributes)
{
	struct xml_reading *reading = context;

	name = local_name(name);
	end_event(reading,
		  check_place(reading, name) && reading->visitor->start(reading->visitor, name,
									attributes, reading->err));
}

static void on_end(void *context, const char *name)
{
	struct xml_reading *reading = context;
	const char *text = reading->text;

	while (reading->length && isspace((uint8_t)text[reading->length - 1]))
		reading->length--;
	reading->text[reading->length] = 0;
	reading->depth--;
	if (!reading->failed)
		end_event(reading,
			  reading->visitor->end(reading->visitor, local_name(name),
						text + strspn(text, " \t\r\n"), reading->err));
}

static void on_text(void *context, const char *text, int length)
{
	struct xml_reading *reading = context;
	size_t taken = MIN((size_t)length, sizeof reading->text - 1 - reading->length);

	memcpy(reading->text + reading->length, text, taken);
	reading->length += taken;
	reading->since_event = 0;
}

static void on_doctype(void *context, const char *name, const char *system, const char *public,
		       int has_subset)
{
	struct xml_reading *reading = context;

	end_event(reading,
		  fail(reading->err, ERR_BAD_INPUT, "it has a DOCTYPE, which no index has"));
}

bool xml_read(struct reader *in, const char *root, struct xml_visitor *visitor, struct error *err)
{
	AUTO(XML_ParserFree) XML_Parser parser = XML_ParserCreate(NULL);
	struct xml_reading reading = { parser, root, visitor, .err = err };

	if (!parser)
		return fail_no_memory(err);
	XML_SetUserData(parser, &reading);
	XML_SetElementHandler(parser, on_start, on_end);
	XML_SetCharacterDataHandler(parser, on_text);
	XML_SetStartDoctypeDeclHandler(parser, on_doctype);
	for (size_t got = 1; got;) {
		void *chunk = XML_GetBuffer(parser, CHUNK_SIZE);

		if (!chunk)
			return fail_no_memory(err);
		if (!reader_fill(in, chunk, CHUNK_SIZE, &got, err))
			return false;
		reading.since_event += got;
		if (reading.since_event > TAG_MAX)
			return fail(err, ERR_LIMIT, "a tag of it is larger than 4 MiB");
		if (XML_ParseBuffer(parser, (int)got, !got) != XML_STATUS_OK)
			return !reading.failed && fail(err, ERR_BAD_INPUT, "line %" PRIu64 ": %s",
						       XML_GetCurrentLineNumber64(parser),
						       XML_ErrorString(XML_GetErrorCode(parser)));
	}
	return true;
}

const char *xml_attribute(const char **attributes, const char *name)
{
	for (; *attributes; attributes += 2)
		if (text_equal(local_name(*attributes), name))
			return attributes[1];
	return "";
}
