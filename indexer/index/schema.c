#include "indexer/index/schema.h"

/* Paths and names are raw bytes in TEXT columns. Unsigned numbers are stored bit for bit. */
static const char format_1[] =
	/*
	 * A row for every scanned file, even one that held nothing for us, so that it is not read
	 * again. `path` is a URL for a repository's package, and `mtime_ns` is then when it was
	 * read. `recipe` is set if there were problems: it stands for the limits, relocator and -Z
	 * command that had them.
	 */
	"CREATE TABLE packages ("
	" id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, size INTEGER NOT NULL,"
	" mtime_ns INTEGER NOT NULL, loose INTEGER NOT NULL, uploaded INTEGER NOT NULL,"
	" recipe INTEGER, elf_count INTEGER NOT NULL, problem_count INTEGER NOT NULL);"

	/*
	 * struct member. Each name of a hard-linked file has a row; `holder` is the number of the
	 * one that came with the bytes, and NULL in that one.
	 */
	"CREATE TABLE members ("
	" package INTEGER NOT NULL, number INTEGER NOT NULL, name TEXT NOT NULL,"
	" parent INTEGER NOT NULL, position INTEGER NOT NULL, form INTEGER NOT NULL,"
	" offset INTEGER NOT NULL, packed_size INTEGER NOT NULL, mtime INTEGER NOT NULL,"
	" digest INTEGER NOT NULL, size INTEGER NOT NULL, holder INTEGER,"
	" PRIMARY KEY (package, number)) WITHOUT ROWID;"
	"CREATE INDEX members_by_name ON members (name);"
	"CREATE INDEX members_by_holder ON members (package, holder) WHERE holder IS NOT NULL;"

	/* struct elf_facts, for the member with the same key. */
	"CREATE TABLE elves ("
	" package INTEGER NOT NULL, number INTEGER NOT NULL, build_id BLOB NOT NULL,"
	" kind INTEGER NOT NULL, debug_grade INTEGER NOT NULL, code_grade INTEGER NOT NULL,"
	" bits INTEGER NOT NULL, big_endian INTEGER NOT NULL, relocatable INTEGER NOT NULL,"
	" portable_differs INTEGER NOT NULL, machine INTEGER NOT NULL, arch TEXT NOT NULL,"
	" name TEXT NOT NULL, release TEXT NOT NULL,"
	" resolved INTEGER NOT NULL, kept INTEGER NOT NULL, unsupported INTEGER NOT NULL,"
	" PRIMARY KEY (package, number)) WITHOUT ROWID;"
	"CREATE INDEX elves_by_build_id ON elves (build_id);"
	"CREATE INDEX elves_by_name ON elves (replace(name, '-', '_'));"
	"CREATE INDEX elves_by_release ON elves (release, arch, kind, build_id) WHERE release != '';"

	/* `member` is empty for a problem with the package as a whole. */
	"CREATE TABLE problems ("
	" id INTEGER PRIMARY KEY, package INTEGER NOT NULL, member TEXT NOT NULL, reason TEXT NOT NULL);"
	"CREATE INDEX problems_by_package ON problems (package);"

	/* The source package that a package was built from, or is. */
	"CREATE TABLE provenance ("
	" package INTEGER PRIMARY KEY, source TEXT NOT NULL, version TEXT NOT NULL);"
	"CREATE INDEX provenance_by_source ON provenance (source, version);"
	/* How the names in a source package's tree start: "/linux-source-6.1", or "". */
	"CREATE TABLE source_trees ("
	" package INTEGER NOT NULL, top TEXT NOT NULL, PRIMARY KEY (package, top)) WITHOUT ROWID;"

	/* Packages that wait to be scanned, and the ids that they declare; also held_up_scan.c. */
	"CREATE TABLE announcements ("
	" id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, size INTEGER NOT NULL,"
	" mtime_ns INTEGER NOT NULL);"
	"CREATE TABLE announced_ids ("
	" announcement INTEGER NOT NULL, build_id BLOB NOT NULL,"
	" PRIMARY KEY (announcement, build_id)) WITHOUT ROWID;"
	"CREATE INDEX announced_by_build_id ON announced_ids (build_id);"
	"CREATE TRIGGER announcement_removed AFTER DELETE ON announcements BEGIN"
	" DELETE FROM announced_ids WHERE announcement = old.id;"
	" END;"

	/* One row, because counting a million rows is too slow for a status page. */
	"CREATE TABLE totals (packages INTEGER, loose_files INTEGER, elves INTEGER, problems INTEGER);"
	"INSERT INTO totals VALUES (0, 0, 0, 0);"
	"CREATE TRIGGER package_added AFTER INSERT ON packages BEGIN"
	" UPDATE totals SET packages = packages + 1 - new.loose, loose_files = loose_files + new.loose,"
	"  elves = elves + new.elf_count, problems = problems + new.problem_count;"
	" DELETE FROM announcements WHERE path = new.path;"
	" END;"
	"CREATE TRIGGER package_removed AFTER DELETE ON packages BEGIN"
	" UPDATE totals SET packages = packages - 1 + old.loose, loose_files = loose_files - old.loose,"
	"  elves = elves - old.elf_count, problems = problems - old.problem_count;"
	" DELETE FROM members WHERE package = old.id;"
	" DELETE FROM elves WHERE package = old.id;"
	" DELETE FROM problems WHERE package = old.id;"
	" DELETE FROM provenance WHERE package = old.id;"
	" DELETE FROM source_trees WHERE package = old.id;"
	" END;";

/* clang-format off */
#define REPOSITORY_TABLES(schema) \
	/* struct repository_row. */ \
	"CREATE TABLE " schema "repositories (" \
	" id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, url TEXT NOT NULL, suite TEXT NOT NULL," \
	" base TEXT DEFAULT '', fingerprint INTEGER DEFAULT 0, issued INTEGER DEFAULT 0," \
	" needs_signatures INTEGER DEFAULT 0, packages INTEGER DEFAULT 0, read_at INTEGER DEFAULT 0," \
	" error TEXT DEFAULT '', left_out TEXT DEFAULT '');" \
	/* \
	 * struct listing_entry, and what became of it. A package is known by its checksum, so it stays \
	 * the same when it moves to another repository. Once read, it has the row `path` in packages. \
	 */ \
	"CREATE TABLE " schema "remote_packages (" \
	" id INTEGER PRIMARY KEY, checksum BLOB NOT NULL, size INTEGER NOT NULL, name TEXT NOT NULL," \
	" version TEXT NOT NULL, arch TEXT NOT NULL, role INTEGER NOT NULL, build TEXT NOT NULL," \
	" release TEXT NOT NULL, release_stated INTEGER NOT NULL, flavour TEXT NOT NULL," \
	" source TEXT NOT NULL, source_version TEXT NOT NULL," \
	" listed INTEGER DEFAULT 0, dropped_at INTEGER DEFAULT 0, wanted_at INTEGER DEFAULT 0," \
	" has_ids INTEGER DEFAULT 0, ids_pending INTEGER DEFAULT 0, kernel_id BLOB DEFAULT x''," \
	" failure TEXT DEFAULT '', failures INTEGER DEFAULT 0, retry_at INTEGER DEFAULT 0," \
	" path TEXT, kept TEXT, UNIQUE (checksum, size));" \
	"CREATE INDEX " schema "remote_by_build ON remote_packages (build);" \
	"CREATE INDEX " schema "remote_by_release ON remote_packages (release) WHERE release != '';" \
	"CREATE INDEX " schema "remote_by_source ON remote_packages (source, source_version) WHERE role = 4;" \
	"CREATE INDEX " schema "remote_by_path ON remote_packages (path) WHERE path NOTNULL;" \
	"CREATE INDEX " schema "remote_by_kept ON remote_packages (kept) WHERE kept NOTNULL;" \
	"CREATE INDEX " schema "remote_wanted ON remote_packages (wanted_at) WHERE wanted_at > 0;" \
	"CREATE INDEX " schema "remote_pending ON remote_packages (failures) WHERE ids_pending;" \
	"CREATE INDEX " schema "remote_failed ON remote_packages (id) WHERE failure != '';" \
	/* Where a package is, below its repository's `base`. */ \
	"CREATE TABLE " schema "offers (" \
	" package INTEGER NOT NULL, repository INTEGER NOT NULL, path TEXT NOT NULL," \
	" PRIMARY KEY (package, repository)) WITHOUT ROWID;" \
	/* listing_id_hash() of each build id that a package declares, or was seen to hold. */ \
	"CREATE TABLE " schema "remote_ids (" \
	" hash INTEGER NOT NULL, package INTEGER NOT NULL, PRIMARY KEY (hash, package)) WITHOUT ROWID;" \
	/* The SHA-256 of each PACKAGE_CHUNK_SIZE bytes of a package that has been read. */ \
	"CREATE TABLE " schema "chunk_digests (package INTEGER PRIMARY KEY, digests BLOB NOT NULL);"

/* The DWO ids in each .dwo or .dwp member. No `id` is used twice, so the last tells of a change. */
#define SPLIT_UNITS_TABLE(schema) \
	"CREATE TABLE " schema "split_units (" \
	" id INTEGER PRIMARY KEY AUTOINCREMENT, dwo_id INTEGER NOT NULL," \
	" package INTEGER NOT NULL, number INTEGER NOT NULL);" \
	"CREATE INDEX " schema "split_units_by_dwo_id ON split_units (dwo_id);" \
	"CREATE INDEX " schema "split_units_by_package ON split_units (package);"
/* Format 1 has no row for a .dwo in a package, which shows as a gap in its members' numbers. */
#define SPLIT_UNITS SPLIT_UNITS_TABLE("") \
	"CREATE TRIGGER split_units_removed AFTER DELETE ON packages BEGIN" \
	" DELETE FROM split_units WHERE package = old.id;" \
	" END;" \
	"UPDATE packages SET recipe = -1 WHERE iif(loose, path GLOB '*.dw[op]', problem_count = 0 AND" \
	" (SELECT count(*) < ifnull(max(number), 1) FROM members WHERE package = packages.id));"

/* Has the next scan read again what it would now record differently. It is served meanwhile. */
#define MARK_OUTDATED \
	"UPDATE packages SET recipe = -1 WHERE id IN (SELECT package FROM elves" \
	" WHERE (relocatable AND debug_grade = 2 AND resolved + kept = 0) OR name GLOB '*.ko-*');" \
	"UPDATE packages SET recipe = -1 WHERE id IN (SELECT package FROM members" \
	" WHERE name GLOB '/boot/vmlinuz*' OR name GLOB '*/vmlinuz' OR name GLOB '*/vmlinux*.[gxz][zs]*')" \
	" OR (elf_count = 0 AND (path GLOB '*/vmlinu[xz]*' OR path GLOB '*_[0-9]*.tar.*'))" \
	" OR (path GLOB '*.rpm' AND id NOT IN (SELECT package FROM provenance));" \
	/* A kernel's build folder may be relative. If it is not, the view has the same bytes. */ \
	"UPDATE elves SET portable_differs = 1 WHERE kind = 2 AND debug_grade = 2;"
/* clang-format on */

const char *const index_upgrades[INDEX_FORMAT] = { format_1, REPOSITORY_TABLES("")
								     SPLIT_UNITS MARK_OUTDATED };

const char index_stand_ins[] =
	"PRAGMA temp_store = MEMORY;" REPOSITORY_TABLES("temp.") SPLIT_UNITS_TABLE("temp.");
