#include "indexer/package/provenance.h"

#include <stdio.h>
#include <sys/param.h>

#include "base/checksum.h"
#include "base/text.h"
#include "indexer/package/control.h"
#include "indexer/package/dsc.h"
#include "indexer/package/payload.h"
#include "indexer/package/rpm.h"
#include "indexer/source_rpm.h"

static void copy_word(char *to, size_t capacity, const char *field)
{
	text_copy(to, capacity, field, SIZE_MAX);
	to[strcspn(to, " \t\r\n()")] = 0;
}

/* Source is "NAME" or "NAME (VERSION)"; what it leaves out is as for the binary package. */
static bool read_deb(struct region package, struct provenance *out, struct error *err)
{
	SCOPED(deb822_fini) struct deb822 control = { 0 };

	if (!control_read(package, &control, err))
		return false;

	const char *name = deb822_get(&control, "Package");
	const char *source = deb822_get(&control, "Source");
	const char *bracket = strchr(source, '(');

	copy_word(out->name, sizeof out->name, *source ? source : name);
	copy_word(out->version, sizeof out->version,
		  bracket ? bracket + 1 : deb822_get(&control, "Version"));
	out->holds_sources = text_starts_with(name, "linux-source-");
	return true;
}

static const char *text_of(const struct rpm_header *header, enum rpm_tag tag)
{
	struct rpm_values values = rpm_header_values(header, tag);

	return rpm_next_string(&values);
}

static bool read_rpm(struct region package, struct provenance *out, struct error *err)
{
	SCOPED(rpm_header_fini) struct rpm_header header = { 0 };

	if (!rpm_header_init(&header, package, err))
		return false;

	char source[sizeof *out + 16];
	const char *version;

	TEXT_SET(source, text_of(&header, RPM_TAG_SOURCE_RPM));
	if (*source) {
		if (source_rpm_split(source, &version)) {
			TEXT_SET(out->name, source);
			TEXT_SET(out->version, version);
		}
		return true;
	}
	TEXT_SET(out->name, text_of(&header, RPM_TAG_NAME));
	snprintf(out->version, sizeof out->version, "%.127s-%.127s",
		 text_of(&header, RPM_TAG_VERSION), text_of(&header, RPM_TAG_RELEASE));
	out->holds_sources = !rpm_header_values(&header, RPM_TAG_PATCHES).count;
	return true;
}

static bool read_dsc(struct region dsc, struct provenance *out, struct error *err)
{
	AUTO_ARRAY struct debian_part_array parts = { 0 };
	SCOPED(deb822_fini) struct deb822 fields = { 0 };

	if (!dsc_read(dsc, &fields, err))
		return false;
	copy_word(out->name, sizeof out->name, deb822_get(&fields, "Source"));
	copy_word(out->version, sizeof out->version, deb822_get(&fields, "Version"));
	if (!*out->name || !*out->version)
		return fail(err, ERR_BAD_INPUT, "the .dsc has no Source or no Version field");
	return dsc_list_parts(&fields, &parts, err);
}

static bool digest_part(struct region part, struct provenance *out, struct error *err)
{
	struct checksum digest;

	if (!checksum_of_region(part, SHA256_DIGEST_SIZE, &digest, err))
		return false;
	TEXT_SET(out->version, checksum_format(&digest).text);
	TEXT_SET(out->name, DEBIAN_PART_SOURCE);
	return true;
}

static bool is_dsc(struct region package, const char *path)
{
	uint8_t start[512];
	size_t size = MIN(package.size, sizeof start);
	struct error ignored;

	return text_ends_with(path, DSC_SUFFIX) && region_read(package, 0, start, size, &ignored) &&
	       !memchr(start, 0, size);
}

bool provenance_is_all_it_has(struct region package, const char *path)
{
	return debian_role_of(path) == DEBIAN_DIFF || is_dsc(package, path);
}

bool provenance_read(struct region package, const char *path, struct provenance *provenance,
		     struct error *err)
{
	enum wrapping wrapping;

	*provenance = (struct provenance){ 0 };
	if (is_dsc(package, path))
		return read_dsc(package, provenance, err);
	if (debian_role_of(path) != DEBIAN_NO_PART)
		return digest_part(package, provenance, err);
	return wrapping_detect(package, &wrapping, err) &&
	       (wrapping != WRAPPING_DEB || read_deb(package, provenance, err)) &&
	       (wrapping != WRAPPING_RPM || read_rpm(package, provenance, err));
}
