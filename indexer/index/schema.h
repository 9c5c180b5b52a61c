#pragma once

enum {
	INDEX_APPLICATION_ID = 0x52454c49, /* "RELI" */
	INDEX_FORMAT = 1,                  /* kept in user_version */
};

/* Creates the tables of INDEX_FORMAT in an empty database. */
extern const char index_schema[];
