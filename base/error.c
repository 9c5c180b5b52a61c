#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void (*_Atomic shortage_observer)(const struct error *cause);

void error_on_shortage(void (*observer)(const struct error *cause))
{
	shortage_observer = observer;
}

static void set_kind(struct error *err, enum error_kind kind)
{
	void (*observer)(const struct error *) = shortage_observer;

	err->kind = kind;
	if (observer && error_is_shortage(err))
		observer(err);
}

static void append_cause(struct error *err, const char *cause)
{
	size_t used = strlen(err->message);
	size_t room = sizeof err->message - used;

	if (room > 2)
		snprintf(err->message + used, room, ": %.*s", (int)(room - 3), cause);
}

void error_set(struct error *err, enum error_kind kind, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(err->message, sizeof err->message, format, arguments);
	va_end(arguments);
	set_kind(err, kind);
}

static enum error_kind kind_of_errno(int code)
{
	switch (code) {
	case ENOENT:
		return ERR_NOT_FOUND;
	case ENOMEM:
		return ERR_NO_MEMORY;
	case ENOSPC:
	case EDQUOT:
		return ERR_DISK_FULL;
	case EMFILE:
	case ENFILE:
	case ENOBUFS:
	case EAGAIN:
	case ETOOMANYREFS:
		return ERR_SHORTAGE;
	default:
		return ERR_IO;
	}
}

void error_set_errno(struct error *err, const char *format, ...)
{
	int code = errno;
	char text[128];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(err->message, sizeof err->message, format, arguments);
	va_end(arguments);
	append_cause(err, strerror_r(code, text, sizeof text));
	set_kind(err, kind_of_errno(code));
}

void error_prefix(struct error *err, const char *format, ...)
{
	struct error cause = *err;
	va_list arguments;

	/* Half the room at most, so that a long file name cannot push the cause out. */
	va_start(arguments, format);
	vsnprintf(err->message, sizeof err->message / 2, format, arguments);
	va_end(arguments);
	append_cause(err, cause.message);
}

bool error_is_transient(const struct error *err)
{
	return err->kind == ERR_IO || err->kind == ERR_BUSY || error_is_shortage(err);
}

bool error_is_shortage(const struct error *err)
{
	return err->kind == ERR_NO_MEMORY || err->kind == ERR_DISK_FULL ||
	       err->kind == ERR_SHORTAGE;
}
