#include "base/flags.h"

#include <getopt.h>
#include <stdio.h>

#include "base/buffer.h"

enum {
	FIRST_LONG_CODE = 256
};

static int code_of(const struct flag *flags, size_t index)
{
	return flags[index].letter ?: FIRST_LONG_CODE + (int)index;
}

static int argument_need(const struct flag *flag)
{
	return !flag->argument            ? no_argument
	       : flag->argument[0] == '[' ? optional_argument
					  : required_argument;
}

static const struct flag *flag_with_code(const struct flag *flags, size_t count, int code)
{
	for (size_t i = 0; i < count; i++)
		if (flags[i].name && code_of(flags, i) == code)
			return &flags[i];
	return NULL;
}

bool flags_parse(const struct flag *flags, size_t count, int argc, char **argv,
		 struct given_flag_array *given, int *first_operand, struct error *err)
{
	AUTO_ARRAY ARRAY(struct option) options = { 0 };
	AUTO_BUFFER struct buffer letters = { 0 };

	buffer_append_text(&letters, ":");
	for (size_t i = 0; i < count; i++) {
		int need = argument_need(&flags[i]);

		if (flags[i].name)
			array_push(&options,
				   (struct option){ flags[i].name, need, NULL, code_of(flags, i) });
		if (flags[i].letter)
			buffer_printf(&letters, "%c%.*s", flags[i].letter, need, "::");
	}
	array_push(&options, (struct option){ 0 });
	if (!array_check(&options, err) || !buffer_check(&letters, err))
		return false;
	for (int code;
	     (code = getopt_long(argc, argv, buffer_text(&letters), options.items, NULL)) != -1;) {
		const struct flag *flag =
			flag_with_code(flags, count, code == '?' && optopt == '?' ? 'h' : code);

		if (code == ':')
			return fail(err, ERR_BAD_REQUEST, "%s needs a value", argv[optind - 1]);
		if (!flag && optopt && !flag_with_code(flags, count, optopt))
			return fail(err, ERR_BAD_REQUEST, "unknown flag -%c", optopt);
		if (!flag)
			return fail(err, ERR_BAD_REQUEST, "%s flag %s",
				    optopt ? "misused" : "unknown", argv[optind - 1]);
		array_push(given, (struct given_flag){ flag, optarg });
	}
	*first_operand = optind;
	return array_check(given, err);
}

void flags_print_help(const struct flag *flags, size_t count, int width)
{
	for (const struct flag *flag = flags; flag < flags + count; flag++) {
		AUTO_BUFFER struct buffer usage = { 0 };

		if (!flag->name) {
			printf("\n%s:\n", flag->help);
			continue;
		}
		if (!flag->help)
			continue;
		if (flag->letter)
			buffer_printf(&usage, "-%c, ", flag->letter);
		buffer_printf(&usage, "%s--%s", flag->letter ? "" : "    ", flag->name);
		if (argument_need(flag) == optional_argument)
			buffer_printf(&usage, "[=%s", flag->argument + 1);
		else if (flag->argument)
			buffer_printf(&usage, " %s", flag->argument);
		printf("  %-*s %s%s\n", width, buffer_text(&usage), flag->help,
		       flag->repeatable ? " (repeatable)" : "");
	}
}
