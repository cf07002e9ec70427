/*
 * Writes JSON that is well formed whatever bytes its texts hold.
 *
 * A document is a tree in an arena: there is nothing to free, and no call to check. With no
 * memory a call marks the arena as failed and gives NULL, and a NULL parent ignores additions.
 * `key` is NULL inside an array. Keys and texts are copied.
 */
#ifndef PMUSIM_CORE_BASE_JSON_H
#define PMUSIM_CORE_BASE_JSON_H

#include "core/base/arena.h"

struct json;

struct json *json_new_object(struct arena *arena);
struct json *json_new_array(struct arena *arena);

/* Each gives the new child, to be filled. */
struct json *json_add_object(struct json *parent, const char *key);
struct json *json_add_array(struct json *parent, const char *key);

void json_add_null(struct json *parent, const char *key);
void json_add_bool(struct json *parent, const char *key, bool value);
void json_add_int(struct json *parent, const char *key, int64_t value);
void json_add_u64(struct json *parent, const char *key, uint64_t value);

/* With that many decimals, or 15 significant digits if it is negative; null if not finite. */
void json_add_real(struct json *parent, const char *key, double value, int decimals);

/* null for NULL. */
void json_add_string(struct json *parent, const char *key, const char *text);
void json_add_strings(struct json *parent, const char *key, const char *const *texts, size_t count);

enum json_layout {
	JSON_COMPACT, /* {"a":1} */
	JSON_SPACED, /* { "a": 1 } */
	JSON_INDENTED,
};

/* The document, with no line break at its end. */
const char *json_text(const struct json *root, enum json_layout layout);

#endif
