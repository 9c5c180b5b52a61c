/* A log inside JSON, as journalctl, Docker and log services give it. */
#pragma once

#include "base/buffer.h"

/*
 * Appends `text`, with the messages of each line of JSON in place of that line. It goes by strings
 * rather than by documents, since people paste a part of one.
 */
void log_json_unwrap(const struct buffer *text, struct buffer *out);
