/* The index's tables, as the SQL that makes them. */
#pragma once

enum {
	INDEX_APPLICATION_ID = 0x52454c49, /* "RELI" */
	INDEX_FORMAT = 2,                  /* kept in user_version */
};

/* Step N takes an index from format N to the next. An empty database has format 0. */
extern const char *const index_upgrades[INDEX_FORMAT];

/* Lets a connection that may not write read format 1: it gets the newer tables, empty. */
extern const char index_stand_ins[];
