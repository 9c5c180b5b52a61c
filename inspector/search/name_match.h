/* How a name fits the text that was sought. */
#pragma once

/* The best first. */
enum name_match {
	MATCH_EXACT,
	MATCH_BUT_FOR_CASE,
	MATCH_PREFIX,
	MATCH_SUBSTRING,
};

static inline const char *name_match_text(enum name_match match)
{
	return match == MATCH_SUBSTRING ? "substring" : match == MATCH_PREFIX ? "prefix" : "exact";
}
