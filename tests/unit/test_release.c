#include "inspector/history/release.h"
#include "tests/unit/unit.h"

static void check_ascending(const char *const *texts, const char *flavour)
{
	for (size_t i = 0; texts[i]; i++) {
		struct release older = release_parse(texts[i]);

		assert_string_equal(older.flavour, flavour);
		assert_int_equal(release_compare(&older, &older), 0);
		for (size_t j = i + 1; texts[j]; j++) {
			struct release newer = release_parse(texts[j]);

			assert_true(release_compare(&older, &newer) < 0);
			assert_true(release_compare(&newer, &older) > 0);
		}
	}
}

#define ASCENDING(flavour, ...) check_ascending((const char *const[]){ __VA_ARGS__, NULL }, flavour)

static void orders_the_releases_of_each_distribution(void **state)
{
	ASCENDING("cloud-amd64", "5.10.0-0.bpo.9-cloud-amd64", "5.10.0-9-cloud-amd64",
		  "6.1.0-0.deb11.21-cloud-amd64", "6.1.0-9-cloud-amd64", "6.1.0-10-cloud-amd64",
		  "6.12-rc6-cloud-amd64", "6.12.9+bpo-cloud-amd64", "6.12.43+deb13-cloud-amd64",
		  "6.12.43+deb13+1-cloud-amd64", "6.12.122+deb12-cloud-amd64");
	ASCENDING("686-pae", "6.1.0-9-686-pae", "6.10.9-686-pae");
	ASCENDING("generic", "5.15.0-91-generic", "5.15.0-100-generic", "6.8.0-060800rc7-generic",
		  "6.8.0-060800-generic");
	ASCENDING("generic-64k", "6.8.0-31-generic-64k");
	ASCENDING("", "5.14.0-70.30.1.el9_0.x86_64", "5.14.0-362.el9.x86_64",
		  "5.14.0-362.8.1.el9_3.x86_64", "5.14.0-362.13.1.el9_3.x86_64",
		  "6.8.0-0.rc2.19.fc40.x86_64", "6.8.0-0.rc10.3.fc40.x86_64",
		  "6.8.0-63.fc40.x86_64");
	ASCENDING("debug", "3.10.0-1160.el7.x86_64.debug", "5.14.0-362.el9.aarch64+debug");
	ASCENDING("rt", "4.18.0-513.rt7.304.el8.x86_64", "5.14.0-427.el9.x86_64+rt", "6.1.0-rt5");
	ASCENDING("default", "5.14.21-150400.24.100-default", "5.14.21-150500.55.7-default",
		  "5.14.21-150500.55.39-default", "6.4.0-rc7-1.g0123abc-default",
		  "6.4.0-1-default");
	ASCENDING("", "6.8.0-rc2", "6.8.0-rc10", "6.8.0-rc10-00012-g0123456789ab", "6.8.0",
		  "6.8.0-00003-gabcdef012345-dirty", "6.8.9", "6.8.10", "6.10.0-rc1+");
}

static void an_upper_bound_takes_in_what_starts_with_it(void **state)
{
	static const struct {
		const char *release, *bound;
		bool is_within;
	} cases[] = {
		{ "6.1.176", "6.1", true },
		{ "6.10.0", "6.1", false },
		{ "6.1.0-50-amd64", "6.1.0", true },
		{ "6.1.0-10-amd64", "6.1.0-1", false },
		{ "6.2.0-rc1", "6.2", true },
		{ "6.2.0", "6.2-rc7", false },
		{ "5.14.0-362.8.1.el9_3.x86_64", "5.14.0-362", true },
	};

	for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
		struct release release = release_parse(cases[i].release);
		struct release bound = release_parse(cases[i].bound);

		assert_int_equal(release_is_up_to(&release, &bound), cases[i].is_within);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(orders_the_releases_of_each_distribution),
		cmocka_unit_test(an_upper_bound_takes_in_what_starts_with_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
