#include "service/repository/lister.h"

#include "base/back_off.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "indexer/index/repositories.h"
#include "service/remote/checked_download.h"
#include "service/repository/indexes.h"

enum {
	MIRRORS_TRIED = 5,
	WATCH_MILLISECONDS = 250,
};

/* A damaged index is started afresh, so each round does this again. */
static bool register_all(struct lister *lister, struct error *err)
{
	struct index *index = lister->fetcher->remote->index;
	AUTO_ARRAY ARRAY(int64_t) ids = { 0 };

	ARRAY_FOREACH(each, &lister->repositories) {
		AUTO_BUFFER struct buffer name = { 0 };
		AUTO_FREE char *url = strndup(each->spec->urls, strcspn(each->spec->urls, " "));

		repository_spec_name(each->spec, &name);
		if (!url || name.failed)
			return fail_no_memory(err);
		if (!index_add_repository(index, buffer_text(&name), url, each->spec->suite,
					  &each->id, err))
			return false;
		array_push(&ids, each->id);
	}
	if (!array_check(&ids, err))
		return false;
	lister->has_dropped_others =
		lister->has_dropped_others ||
		index_drop_other_repositories(index, ids.items, ids.count, err);
	return lister->has_dropped_others;
}

bool lister_init(struct lister *lister, struct fetcher *fetcher, struct error *err)
{
	*lister = (struct lister){ fetcher, PTHREAD_MUTEX_INITIALIZER };
	if (fetcher->scan->config->passive)
		return true;
	ARRAY_FOREACH(spec, &fetcher->remote->specs.list)
		array_push(&lister->repositories, (struct listed_repository){ spec });
	if (!array_check(&lister->repositories, err))
		return false;
	/* A full disk or a damaged index must not keep the server from starting. */
	if (!register_all(lister, err))
		log_line(LOG_WARNING, "cannot record the repositories: %s", err->message);
	return true;
}

void lister_fini(struct lister *lister)
{
	array_fini(&lister->repositories);
}

static bool check_dates(const struct release *release, const struct repository_row *last,
			struct error *err)
{
	time_t valid_until = release->facts.valid_until;
	char date[32] = "";
	struct tm parts;

	if (valid_until && valid_until < time(NULL) && !release->spec->ignores_expiry) {
		if (gmtime_r(&valid_until, &parts))
			strftime(date, sizeof date, "%F %T", &parts);
		return fail(err, ERR_BAD_INPUT,
			    "its Release file has expired: Valid-Until is %s UTC", date);
	}
	/* It would otherwise make a true one look old for as long. */
	if (release->facts.issued > time(NULL) + 86400)
		return fail(err, ERR_BAD_INPUT, "its Release file is dated in the future");
	return !release->facts.issued || release->facts.issued >= last->issued ||
	       fail(err, ERR_BUSY, "its Release file is older than the one that was read before");
}

static bool read_at(struct remote *remote, struct listed_repository *repository,
		    const struct repository_row *last, const char *base, const char *metalink,
		    struct error *err)
{
	SCOPED(release_fini) struct release release = { repository->spec, base, metalink };
	struct repository_reading reading = { *last, base, .lacks = release.facts.lacks };
	AUTO_BUFFER struct buffer entries = { 0 };

	/* That one mirror has not changed does not show that it still has what the metalink names.
	 */
	bool may_have_metalink =
		repository->spec->lists_mirrors && repository->spec->format == REPOSITORY_RPM;
	if (last->read_at && text_equal(base, repository->base.text) && !may_have_metalink)
		release.known = repository->validators;
	if (!release_read(&release, remote, err))
		return false;
	if (release.is_unchanged) {
		release.facts = (struct release_facts){ last->issued, repository->valid_until };
		release.needs_signatures = repository->needs_signatures;
	} else {
		reading.row.fingerprint = indexes_fingerprint(&release, remote);
	}
	reading.row.issued = release.facts.issued;
	reading.needs_signatures = release.needs_signatures;

	bool is_same = release.is_unchanged ||
		       (reading.row.fingerprint && reading.row.fingerprint == last->fingerprint);
	if (!check_dates(&release, last, err) ||
	    (!is_same && !indexes_read(&release, remote, &entries, err)))
		return false;

	struct bytes listing = buffer_bytes(&entries);
	if (!index_record_listing(remote->index, &reading, is_same ? NULL : &listing, err))
		return false;
	indexes_discard(&release, remote);
	log_line(is_same ? LOG_DETAIL : LOG_INFO, "%s %s: %s", base, repository->spec->suite,
		 is_same ? "its indexes are unchanged" : "read its indexes");
	TEXT_SET(repository->base.text, base);
	repository->validators = release.known;
	repository->valid_until = release.facts.valid_until;
	repository->needs_signatures = release.needs_signatures;
	return true;
}

static bool list_mirrors(struct remote *remote, const char *url, struct buffer *words,
			 struct error *err)
{
	AUTO_REGION file = NO_REGION;
	struct download answer;

	return remote_get_small(remote, url, NULL, (struct validators){ 0 }, &file, &answer, err) &&
	       (listing_run(remote, INPUT_MIRRORS, NULL, file, words, err) ||
		fail_within(err, "the list of mirrors"));
}

static bool read_repository(struct remote *remote, struct listed_repository *repository,
			    struct repository_row *last, struct error *err)
{
	const struct repository_spec *spec = repository->spec;
	AUTO_BUFFER struct buffer mirrors = { 0 };
	struct error passing = { 0 };
	unsigned tried = 0;
	struct path word;

	if (!index_read_repository(remote->index, last, err) ||
	    (spec->lists_mirrors && !list_mirrors(remote, spec->urls, &mirrors, err)))
		return false;
	error_set(err, ERR_BAD_INPUT, "the list of mirrors has no http or https URL");
	for (const char *rest = spec->lists_mirrors ? buffer_text(&mirrors) : spec->urls;
	     tried < MIRRORS_TRIED && text_next_word(&rest, " ", word.text, sizeof word.text);) {
		struct path base = url_without_credentials(word.text);

		if (spec->lists_mirrors && !text_starts_with(base.text, "http"))
			continue;
		tried++;
		while (text_ends_with(base.text, "/"))
			base.text[strlen(base.text) - 1] = 0;
		if (read_at(remote, repository, last, base.text, buffer_text(&mirrors), err))
			return true;
		if (passing.kind == ERR_NONE && error_is_transient(err))
			passing = *err;
	}
	/* While one mirror may recover, so may the repository. */
	if (passing.kind != ERR_NONE)
		*err = passing;
	return false;
}

/* `unregistered` says why the repositories could not be entered in the index, if that is so. */
static void refresh(struct remote *remote, struct listed_repository *repository,
		    const struct error *unregistered)
{
	struct repository_row last = { repository->id };
	struct error cause, err;
	bool done = read_repository(remote, repository, &last, &cause);

	if (!done && cause.kind == ERR_NOT_FOUND && unregistered->kind != ERR_NONE)
		cause = *unregistered;

	repository->may_bring_ids = !done && !last.read_at && error_is_transient(&cause);
	repository->failures = done ? 0 : repository->failures + 1;
	repository->retry_at = clock_now() + back_off_seconds(repository->failures);
	if (remote->stopping)
		return;
	metrics_add(remote->metrics, 1, "relinfod_repository_reads_total{result=\"%s\"}",
		    done ? "ok" : "failed");

	uint64_t logged = repository->logged_error;
	repository->logged_error = done ? 0 : hash_text(0, cause.message);
	if (done)
		return;
	if (logged != repository->logged_error)
		log_line(LOG_WARNING, "%.*s %s: %s", (int)strcspn(repository->spec->urls, " "),
			 repository->spec->urls, repository->spec->suite, cause.message);
	if (!index_record_repository_error(remote->index, repository->id, cause.message, &err))
		log_line(LOG_ERROR, "%s", err.message);
}

static bool is_due(const struct listed_repository *repository)
{
	return repository->failures && repository->retry_at <= clock_now();
}

static void read_some(struct lister *lister, bool only_failed)
{
	struct remote *remote = lister->fetcher->remote;
	bool may_bring_ids = false, any = !only_failed;
	LOCK_SCOPE(&lister->lock);
	struct error unregistered;

	ARRAY_FOREACH(each, &lister->repositories)
		any |= is_due(each);
	if (!any)
		return;
	if (register_all(lister, &unregistered))
		unregistered.kind = ERR_NONE;
	ARRAY_FOREACH(each, &lister->repositories) {
		if (!remote->stopping && (!only_failed || is_due(each)))
			refresh(remote, each, &unregistered);
		may_bring_ids |= each->may_bring_ids;
	}
	fetcher_note_listing(lister->fetcher, may_bring_ids);
}

void lister_read_all(void *self)
{
	struct lister *lister = self;

	read_some(lister, false);
	checked_downloads_sweep(lister->fetcher->remote);
}

void lister_retry(void *self)
{
	struct lister *lister = self;
	struct remote *remote = lister->fetcher->remote;

	while (pool_sleep(remote->workers->lanes[LANE_SCAN], WATCH_MILLISECONDS / 1000.0))
		read_some(lister, true);
}
