/* PUT /api/v1/packages/NAME: adds a package to --upload-dir, and takes it in before answering. */
#include <fcntl.h>
#include <sys/file.h>
#include <sys/param.h>

#include "base/text.h"
#include "indexer/index/problems.h"
#include "server/http/guard.h"
#include "server/http/reply.h"
#include "server/routes/routes.h"
#include "server/scan/intake.h"
#include "server/scan/scanner.h"

static bool check_name(const struct scan_rules *rules, const char *name, struct error *err)
{
	AUTO_BUFFER struct buffer printable = { 0 };

	text_append_printable(&printable, name);
	if (*name == '.' || strchr(name, '/') || strlen(name) > NAME_MAX ||
	    !text_equal(name, buffer_text(&printable)))
		return fail(
			err, ERR_BAD_REQUEST,
			"a package's name has at most %d bytes, no slash or control character, and no dot in front",
			NAME_MAX);
	return rules->loose_files || scan_rules_archive(rules, name) ||
	       fail(err, ERR_UNSUPPORTED, "this server does not scan files named like %s", name);
}

static bool open_upload(struct request *request, struct error *err)
{
	const struct options *options = request->server->options;

	if (!options->upload_dir) {
		request->status = MHD_HTTP_FORBIDDEN;
		return fail(err, ERR_UNSUPPORTED,
			    "uploads are off: the server needs --upload-dir and --token-file");
	}
	return guard_require(request, ACCESS_WRITE, err) &&
	       check_name(&options->rules, request_capture(request, "name"), err) &&
	       file_create_unnamed(options->upload_dir, &request->body_fd, err);
}

static bool check_same_bytes(int upload, const char *path, struct error *err)
{
	uint8_t ours[32 << 10], theirs[sizeof ours];
	struct stat status, existing_status;
	AUTO_CLOSE int existing = -1;

	if (!file_open(path, &existing, &existing_status, err))
		return false;

	uint64_t size = (uint64_t)existing_status.st_size;
	bool same = fstat(upload, &status) == 0 && status.st_size == existing_status.st_size;
	for (uint64_t offset = 0; same && offset < size; offset += sizeof ours) {
		size_t count = MIN(sizeof ours, size - offset);

		if (!region_read((struct region){ upload, 0, size }, offset, ours, count, err) ||
		    !region_read((struct region){ existing, 0, size }, offset, theirs, count, err))
			return false;
		same = memcmp(ours, theirs, count) == 0;
	}
	return same || fail(err, ERR_CONFLICT, "%s has been uploaded before, with other bytes",
			    text_base_name(path));
}

/* Once this returns, the package outlasts a power cut. */
static bool keep_upload(int upload, int folder, const char *path, bool *is_new, struct error *err)
{
	/*
	 * The index ranks uploads by this time, so it must follow the order in which they are
	 * served.
	 */
	struct timespec now[2] = { { .tv_nsec = UTIME_OMIT } };

	clock_gettime(CLOCK_REALTIME, &now[1]);
	if (futimens(upload, now) != 0 || fsync(upload) != 0)
		return fail_errno(err, "cannot write the upload");
	*is_new = file_publish(upload, path, FILE_KEEP_EXISTING, err);
	if (!*is_new && (err->kind != ERR_CONFLICT || !check_same_bytes(upload, path, err)))
		return false;
	return fsync(folder) == 0 || fail_errno(err, "cannot write the upload");
}

/* Fills `answer`, or fails if the package as a whole is no good. */
static bool take_in(struct server *server, const char *path, cJSON *answer, struct error *err)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return fail_errno(err, "cannot find the upload");

	struct intake intake = {
		.package = intake_describe(server, path, stamp_of(&status)),
		.lane = LANE_FILES,
		.threads = (unsigned)server->options->concurrency,
	};
	cJSON *ids = cJSON_AddArrayToObject(answer, "build_ids");
	cJSON *problems = cJSON_AddArrayToObject(answer, "problems");
	if (!intake_run(server, &intake, err) ||
	    !index_list_build_ids(server->index, path, ids, err) ||
	    !index_list_package_problems(server->index, path, problems, err))
		return false;
	scanner_advance(server->scanner, &(struct scan_status){ .changes = 1 });
	if (intake.elf_count)
		return true;

	const cJSON *first = cJSON_GetArrayItem(problems, 0);
	if (first && !json_get_text(first, "member"))
		return fail(err, ERR_BAD_INPUT, "%s", json_get_text(first, "reason"));
	return !intake.package.loose ||
	       fail(err, ERR_BAD_INPUT,
		    "neither a package, by its name, nor an ELF file with a build id");
}

static bool put_package(struct request *request, struct error *err)
{
	const char *name = request_capture(request, "name");
	AUTO_JSON cJSON *answer = cJSON_CreateObject();
	struct path dir, path;
	bool is_new;

	/* Uploads take turns from here on; closing the folder ends ours. */
	AUTO_CLOSE int folder =
		open(request->server->options->upload_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0 || flock(folder, LOCK_EX) != 0 ||
	    !realpath(request->server->options->upload_dir, dir.text))
		return fail_errno(err, "cannot use --upload-dir");
	if (!path_format(&path, err, "%s/%s", dir.text, name) ||
	    !keep_upload(request->body_fd, folder, path.text, &is_new, err))
		return false;

	json_add_text(answer, "name", name);
	if (take_in(request->server, path.text, answer, err))
		return reply_json(request, is_new ? MHD_HTTP_CREATED : MHD_HTTP_OK, answer, err);
	/* It was never acknowledged, and must not keep its name from a good package. */
	if (is_new) {
		unlink(path.text);
		scanner_request(request->server->scanner, CHORE_GROOM);
	}
	return fail_within(err, "%s", name);
}

const struct route upload_routes[] = {
	{ "PUT", "/api/v1/packages/{name}", put_package, ROUTE_BLOCKS, .arguments = "",
	  .label = "upload", .open_body = open_upload },
	{ 0 },
};
