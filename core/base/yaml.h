/*
 * Writes YAML that reads back as it was given, whatever bytes its texts hold.
 *
 * A document is a tree in an arena: there is nothing to free, and no call to check. With no
 * memory a call marks the arena as failed and gives NULL, and a NULL parent ignores additions.
 * `key` is NULL inside a list. Keys and texts are copied.
 */
#ifndef PMUSIM_CORE_BASE_YAML_H
#define PMUSIM_CORE_BASE_YAML_H

#include "core/base/arena.h"

struct node;
struct yaml;

enum yaml_layout {
	YAML_BLOCK, /* one entry a line */
	YAML_FLOW, /* {a: 1, b: [2, 3]}, with all that it holds, on one line */
};

struct yaml *yaml_new_map(struct arena *arena, enum yaml_layout layout);
struct yaml *yaml_new_list(struct arena *arena, enum yaml_layout layout);

/* Each gives the new child, to be filled. */
struct yaml *yaml_add_map(struct yaml *parent, const char *key, enum yaml_layout layout);
struct yaml *yaml_add_list(struct yaml *parent, const char *key, enum yaml_layout layout);

/* Text, in quotes wherever a reader could take it for something else; null for NULL. */
void yaml_add_string(struct yaml *parent, const char *key, const char *text);

/* A number, a time or a range: with no quotes, unless YAML's syntax needs them. */
void yaml_add_plain(struct yaml *parent, const char *key, const char *format, ...)
	PRINTF_LIKE(3, 4);
void yaml_add_bool(struct yaml *parent, const char *key, bool value);

/* A copy of something that was read. */
void yaml_add_copy(struct yaml *parent, const char *key, const struct node *node,
		   enum yaml_layout layout);

/* Lines of "# text" before the next entry of a block. Within a flow there is no place for them. */
void yaml_add_comment(struct yaml *parent, const char *text);

/* The document, with a line break at its end and no "---". */
const char *yaml_text(const struct yaml *root);

#endif
