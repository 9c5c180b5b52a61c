#include "indexer/package/rpm_signature.h"

#include "base/checksum.h"
#include "indexer/package/rpm.h"

static struct bytes either_blob(const struct rpm_header *header, enum rpm_tag one,
				enum rpm_tag other)
{
	struct bytes blob = rpm_header_blob(header, one);

	return blob.size ? blob : rpm_header_blob(header, other);
}

static bool check_payload(struct region payload, const struct checksum *stated, struct error *err)
{
	struct checksum found;

	return checksum_of_region(payload, stated->size, &found, err) &&
	       (checksum_equal(&found, stated) ||
		fail(err, ERR_BAD_INPUT, "its payload is not the one that its header names"));
}

bool rpm_read_signature(struct region package, struct buffer *signature, struct region *covered,
			struct error *err)
{
	SCOPED(rpm_header_fini) struct rpm_header signatures = { 0 }, header = { 0 };
	struct region payload;
	struct checksum stated;

	if (!rpm_signatures_init(&signatures, package, err) ||
	    !rpm_header_init(&header, package, err) || !rpm_find_payload(package, &payload, err))
		return false;

	struct rpm_values digests = rpm_header_values(&header, RPM_TAG_PAYLOAD_DIGEST);
	struct bytes found = either_blob(&signatures, RPM_TAG_RSA_OF_HEADER, RPM_TAG_DSA_OF_HEADER);
	*covered = header.place;
	if (found.size && checksum_parse(rpm_next_string(&digests), &stated)) {
		if (!check_payload(payload, &stated, err))
			return false;
	} else {
		/* Before rpm 4.14 a header did not vouch for its payload. */
		found = either_blob(&signatures, RPM_TAG_RSA_OF_ALL, RPM_TAG_DSA_OF_ALL);
		covered->size += payload.size;
	}
	buffer_append(signature, found.data, found.size);
	return found.size ? buffer_check(signature, err)
			  : fail(err, ERR_BAD_INPUT, "it is not signed");
}
