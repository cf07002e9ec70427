#include "host/bperf/loader.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LOG_BYTES = 1 << 20 };

#define NO_SHARING "shared counters (--bpf-counters) "

void descriptor_drop(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

int bperf_fail(struct diag *diag, int err, const char *what)
{
	if (err == -ENOMEM || err == -EMFILE)
		return err;
	if (err == -ENOSYS)
		return FAIL_AS(-ECANCELED, diag, NOWHERE,
			       NO_SHARING "need BPF, and this kernel is built without it");
	if ((err == -EPERM || err == -EACCES) && geteuid())
		return FAIL_AS(-ECANCELED, diag, NOWHERE, NO_SHARING "need root: cannot %s: %s",
			       what, strerror(-err));
	return FAIL_AS(-ECANCELED, diag, NOWHERE, NO_SHARING "cannot %s: %s%s", what,
		       strerror(-err),
		       err == -EPERM ? ". Even root is refused in a container, under lockdown, or "
				       "by a security module"
				     : "");
}

/* The verifier's log ends with its reason, and then its statistics. */
static const char *verifiers_reason(char *log)
{
	const char *reason = NULL;
	char *rest = NULL;

	for (const char *line = strtok_r(log, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest))
		if (strncmp(line, "processed ", strlen("processed ")) != 0)
			reason = line;
	return reason;
}

static int fail_load(int err, char *log, struct diag *diag)
{
	const char *reason = verifiers_reason(log);

	if (!reason && err != -EINVAL)
		return bperf_fail(diag, err, "load their BPF programs");
	return FAIL_AS(-ECANCELED, diag, NOWHERE,
		       "this kernel refuses the BPF programs of " NO_SHARING "(%s): %.300s",
		       strerrorname_np(-err),
		       reason ? reason
			      : "they need Linux 5.10 or later, with CONFIG_BPF_EVENTS and "
				"CONFIG_BPF_JIT");
}

static const struct piece *piece_named(const struct piece *pieces, const char *name)
{
	while (pieces->name && strcmp(pieces->name, name) != 0)
		pieces++;
	return pieces->name ? pieces : NULL;
}

static int choose_pieces(struct bpf_object *object, const struct recipe *recipe)
{
	for (struct bpf_program *program = NULL;
	     (program = bpf_object__next_program(object, program));) {
		const bool used = piece_named(recipe->programs, bpf_program__name(program));

		TRY(bpf_program__set_autoload(program, used));
		if (used && recipe->leader)
			TRY(bpf_program__set_attach_target(program, *recipe->leader, "on_switch"));
	}
	for (struct bpf_map *map = NULL; (map = bpf_object__next_map(object, map));) {
		const struct piece *piece = piece_named(recipe->maps, bpf_map__name(map));

		TRY(bpf_map__set_autocreate(map, piece));
		if (piece && piece->entries)
			TRY(bpf_map__set_max_entries(map, piece->entries));
		if (piece && piece->fd && *piece->fd >= 0)
			TRY(bpf_map__reuse_fd(map, *piece->fd));
	}
	return 0;
}

static int keep(const struct piece *piece, int fd)
{
	if (!piece->fd || *piece->fd >= 0)
		return 0;
	*piece->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	return *piece->fd < 0 ? -errno : 0;
}

static int load_object(struct bpf_object *object, const struct recipe *recipe)
{
	TRY(choose_pieces(object, recipe));
	TRY(bpf_object__load(object));
	for (const struct piece *piece = recipe->programs; piece->name; piece++)
		TRY(keep(piece,
			 bpf_program__fd(bpf_object__find_program_by_name(object, piece->name))));
	for (const struct piece *piece = recipe->maps; piece->name; piece++)
		TRY(keep(piece, bpf_map__fd(bpf_object__find_map_by_name(object, piece->name))));
	return 0;
}

int recipe_load(const struct recipe *recipe, struct diag *diag)
{
	char *log = calloc(1, LOG_BYTES);
	const struct bpf_object_open_opts options = { .sz = sizeof(options),
						      .object_name = "pmusim",
						      .kernel_log_buf = log,
						      .kernel_log_size = LOG_BYTES };

	if (!log)
		return -ENOMEM;
	libbpf_set_print(NULL);
	struct bpf_object *object = bpf_object__open_mem(bperf_image, bperf_image_size, &options);
	int err = object ? load_object(object, recipe) : -errno;

	if (err)
		err = fail_load(err, log, diag);
	bpf_object__close(object);
	free(log);
	return err;
}

int program_attach(int program, const char *tracepoint, struct diag *diag)
{
	const int link = bpf_raw_tracepoint_open(tracepoint, program);

	/* E2BIG is a leader with all the followers that it can take. */
	return link >= 0 || link == -E2BIG ? link
					   : bperf_fail(diag, link, "attach their BPF programs");
}
