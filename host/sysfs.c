#include "host/sysfs.h"

#include "core/base/file.h"

#include <stdlib.h>

const char *sysfs_text(struct arena *arena, const char *path)
{
	struct arena scratch = { 0 };
	const char *bytes, *text = NULL;
	struct diag unused;
	size_t length;

	if (file_read(&scratch, path, &bytes, &length, &unused) == 0)
		text = arena_strndup(arena, bytes, length - (length && bytes[length - 1] == '\n'));
	arena->failed |= scratch.failed;
	arena_free(&scratch);
	return text;
}

int sysfs_int(struct arena *arena, const char *path, int otherwise)
{
	const char *text = sysfs_text(arena, path);

	return text && *text ? (int)strtol(text, NULL, 0) : otherwise;
}

int sysfs_list(struct arena *arena, const char *folder, strings *names)
{
	struct diag unused;

	return file_list(arena, folder, names, &unused) == -ENOMEM ? -ENOMEM : 0;
}
