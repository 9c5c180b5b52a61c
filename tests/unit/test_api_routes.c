/* The tables of routes and the OpenAPI document must say the same. */
#include "tests/unit/unit.h"

#include "base/text.h"
#include "server/embedded.h"
#include "server/routes/routes.h"

#define PREFIX "/api/v1"
/* As fail_msg(), which our own fail() gets in the way of. */
#define fail_saying(format, ...) (print_error(format "\n", __VA_ARGS__), _fail(__FILE__, __LINE__))

/* The parts of the document, as an array. */
static int read_parts(void **state)
{
	struct error err;
	cJSON *part;

	*state = cJSON_CreateArray();
	for (const struct embedded_file *file = embedded_files; file->path; file++)
		if (text_starts_with(file->path, "server/openapi/")) {
			assert_true(json_parse(file->contents, &part, &err));
			cJSON_AddItemToArray(*state, part);
		}
	return 0;
}

static int free_parts(void **state)
{
	cJSON_Delete(*state);
	return 0;
}

/* A route says {name...} where OpenAPI can only say {name}. */
static bool is_route_of(const struct route *route, const cJSON *path, const cJSON *operation)
{
	char template[256];
	char *dots;

	text_copy(template, sizeof template, route->pattern, SIZE_MAX);
	if ((dots = strstr(template, "...}")))
		stpcpy(dots, "}");
	return text_starts_with(template, PREFIX) &&
	       text_equal(template + strlen(PREFIX), path->string) &&
	       strcasecmp(route->method, operation->string) == 0;
}

static const cJSON *find_operation(const cJSON *parts, const struct route *route)
{
	const cJSON *part, *path, *operation;

	cJSON_ArrayForEach(part, parts)
		cJSON_ArrayForEach(path, json_get(part, "paths"))
			cJSON_ArrayForEach(operation, path)
				if (is_route_of(route, path, operation))
					return operation;
	return NULL;
}

static const cJSON *resolve_parameter(const cJSON *parts, const cJSON *parameter)
{
	const char *reference = json_get_text(parameter, "$ref");
	const cJSON *part, *found;

	cJSON_ArrayForEach(part, parts) {
		const cJSON *shared = json_get(json_get(part, "components"), "parameters");

		if (reference && (found = json_get(shared, text_base_name(reference))))
			return found;
	}
	return parameter;
}

static void check_arguments(const cJSON *parts, const struct route *route, const cJSON *operation)
{
	size_t described = 0, allowed = *route->arguments != 0;
	const cJSON *listed;

	for (const char *c = route->arguments; *c; c++)
		allowed += *c == ' ';
	cJSON_ArrayForEach(listed, json_get(operation, "parameters")) {
		const cJSON *parameter = resolve_parameter(parts, listed);

		if (!text_equal(json_get_text(parameter, "in"), "query"))
			continue;
		described++;
		if (!text_lists_word(route->arguments, json_get_text(parameter, "name")))
			fail_saying("%s refuses %s", route->pattern,
				    json_get_text(parameter, "name"));
	}
	if (described != allowed)
		fail_saying("not all of '%s' are described for %s", route->arguments,
			    route->pattern);
}

static void every_route_is_described_with_its_arguments(void **state)
{
	for (const struct route *const *table = route_tables; *table; table++)
		for (const struct route *route = *table; route->method; route++) {
			const cJSON *operation = find_operation(*state, route);

			if (operation)
				check_arguments(*state, route, operation);
			else if (text_starts_with(route->pattern, PREFIX))
				fail_saying("%s %s is not described", route->method,
					    route->pattern);
		}
}

static bool is_routed(const cJSON *path, const cJSON *operation)
{
	for (const struct route *const *table = route_tables; *table; table++)
		for (const struct route *route = *table; route->method; route++)
			if (is_route_of(route, path, operation))
				return true;
	return false;
}

static void every_operation_has_a_route(void **state)
{
	const cJSON *part, *path, *operation;

	assert_int_not_equal(cJSON_GetArraySize(*state), 0);
	cJSON_ArrayForEach(part, (cJSON *)*state)
		cJSON_ArrayForEach(path, json_get(part, "paths"))
			cJSON_ArrayForEach(operation, path)
				if (!is_routed(path, operation))
					fail_saying("%s %s has no route", operation->string,
						    path->string);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_route_is_described_with_its_arguments),
		cmocka_unit_test(every_operation_has_a_route),
	};

	return cmocka_run_group_tests(tests, read_parts, free_parts);
}
