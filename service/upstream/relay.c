#include "service/upstream/relay.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>

#include "base/clock.h"
#include "base/text.h"

#define PRODUCT "relinfod/"
#define MARKS_OPENING " (via "

struct relay_mark relay_mark_new(void)
{
	uint64_t number = (uint64_t)(clock_now() * 1e9) ^ (uint64_t)getpid() << 40, random = 0;
	struct relay_mark mark;

	if (getrandom(&random, sizeof random, GRND_NONBLOCK) == sizeof random)
		number = random;
	snprintf(mark.text, sizeof mark.text, "%016" PRIx64, number);
	return mark;
}

static struct bytes marks_in(const char *user_agent)
{
	const char *opening = user_agent && text_starts_with(user_agent, PRODUCT)
				      ? strstr(user_agent, MARKS_OPENING)
				      : NULL;
	const char *marks = opening ? opening + strlen(MARKS_OPENING) : "";

	return BYTES(marks, strspn(marks, "0123456789abcdef "));
}

static uint64_t count_hops(const char *forwarded_for)
{
	uint64_t hops = *forwarded_for != 0;

	for (const char *c = forwarded_for; *c; c++)
		hops += *c == ',';
	return hops;
}

enum relay_verdict relay_init(struct relay *relay, const struct relay_source *source,
			      const struct relay_mark *mark, uint64_t hop_limit)
{
	const char *earlier = source->forwarded_for ? source->forwarded_for : "";
	struct bytes marks = marks_in(source->user_agent);

	*relay = (struct relay){ 0 };
	if (memmem(marks.data, marks.size, mark->text, strlen(mark->text)))
		return RELAY_LOOP;

	relay->relinfods = (unsigned)((marks.size + 1) / sizeof mark->text);

	int agent_length =
		snprintf(relay->user_agent, sizeof relay->user_agent,
			 PRODUCT PACKAGE_VERSION MARKS_OPENING "%.*s%s%s)", (int)marks.size,
			 (const char *)marks.data, marks.size ? " " : "", mark->text);
	int hops_length = snprintf(relay->forwarded_for, sizeof relay->forwarded_for, "%s%s%s",
				   earlier, *earlier ? ", " : "", source->client);
	for (char *c = relay->forwarded_for; *c; c++)
		if (*c < ' ' || *c > '~')
			*c = '?';

	bool fits = (size_t)agent_length < sizeof relay->user_agent &&
		    (size_t)hops_length < sizeof relay->forwarded_for;
	return fits && count_hops(earlier) < hop_limit ? RELAY_ALLOWED : RELAY_TOO_FAR;
}
