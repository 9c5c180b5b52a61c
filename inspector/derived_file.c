#include "inspector/derived_file.h"

#include <stdarg.h>
#include <stdio.h>

void derived_note_warn(struct derived_note *note, const char *format, ...)
{
	char clause[sizeof note->warning];
	size_t length = strlen(note->warning);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(clause, sizeof clause, format, arguments);
	va_end(arguments);
	if (snprintf(note->warning + length, sizeof note->warning - length, "%s%s",
		     length ? "; " : "", clause) >= (int)(sizeof note->warning - length))
		memcpy(note->warning + sizeof note->warning - sizeof "...", "...", sizeof "...");
}

void derived_note_sanitize(struct derived_note *note)
{
	note->source[sizeof note->source - 1] = note->warning[sizeof note->warning - 1] = 0;
	note->base.size %= BUILD_ID_MAX + 1;
}
