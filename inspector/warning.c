#include "inspector/warning.h"

#include <stdarg.h>
#include <stdio.h>

void result_warn(cJSON *result, const char *format, ...)
{
	const char *earlier = json_get_text(result, "warning");
	char text[2048] = "";
	va_list arguments;

	if (earlier)
		snprintf(text, sizeof text, "%.1000s; ", earlier);
	va_start(arguments, format);
	vsnprintf(text + strlen(text), sizeof text - strlen(text), format, arguments);
	va_end(arguments);
	cJSON_DeleteItemFromObjectCaseSensitive(result, "warning");
	json_add_text(result, "warning", text);
}
