/* Streams and output files. */
#include "cli/cli.h"
#include "core/base/quote.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void cli_print_notes(struct arena *arena, const strings *notes)
{
	for (size_t i = 0; i < notes->n; i++)
		fprintf(stderr, "%s\n", quote_line(arena, notes->v[i]));
}

bool cli_wants_colour(FILE *stream)
{
	const char *refusal = getenv("NO_COLOR");

	return isatty(fileno(stream)) && !(refusal && *refusal);
}

static int fail_output(const char *path, int err, struct diag *diag)
{
	return FAIL_AS(-err, diag, (struct place){ .file = path }, "cannot write: %s",
		       strerror(err));
}

int output_open(struct arena *arena, struct output *output, const char *path, bool append,
		struct diag *diag)
{
	struct stat status;
	const bool exists = stat(path, &status) == 0;

	*output = (struct output){ .path = path };
	if (append || (exists && !S_ISREG(status.st_mode)) || strncmp(path, "/dev/", 5) == 0 ||
	    strncmp(path, "/proc/", 6) == 0) {
		output->stream = fopen(path, "ae");
		return output->stream ? 0 : fail_output(path, errno, diag);
	}
	char *real = exists ? realpath(path, NULL) : NULL; /* a link is followed, not replaced */

	output->path = arena_strdup(arena, real ? real : path);
	output->temporary = arena_printf(arena, "%s.%d.tmp", output->path, (int)getpid());
	free(real);
	TRY(arena_status(arena, 0));
	output->stream = fopen(output->temporary, "wxe");
	if (!output->stream)
		return fail_output(path, errno, diag);
	if (exists)
		fchmod(fileno(output->stream), status.st_mode & 0777);
	return 0;
}

void output_flush(struct output *output)
{
	if (output->stream && fflush(output->stream) && !output->failure)
		output->failure = errno;
}

int output_close(struct output *output, int err, struct diag *diag)
{
	if (!output->stream)
		return err;
	output_flush(output);
	int failure = output->failure;

	if (!failure && ferror(output->stream))
		failure = EIO;
	if (fclose(output->stream) && !failure)
		failure = errno;
	output->stream = NULL;
	if (err >= 0 && !failure && output->temporary && rename(output->temporary, output->path))
		failure = errno;
	if (output->temporary && (err < 0 || failure))
		unlink(output->temporary);
	return err >= 0 && failure ? fail_output(output->path, failure, diag) : err;
}

int output_write(struct arena *arena, const char *path, const char *text, struct diag *diag)
{
	struct output output;

	TRY(output_open(arena, &output, path, false, diag));
	fputs(text, output.stream);
	return output_close(&output, arena_status(arena, 0), diag);
}
