/* Memory that is freed all at once, and the vectors and strings that live in it. */
#ifndef PMUSIM_CORE_BASE_ARENA_H
#define PMUSIM_CORE_BASE_ARENA_H

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define BIT(n) (UINT64_C(1) << (n))
#define PRINTF_LIKE(fmt, first) __attribute__((format(printf, fmt, first)))

/* Returns from the calling function if the call gives a negative errno. */
#define TRY(call) \
	do { \
		const int try_err = (call); \
		if (try_err < 0) \
			return try_err; \
	} while (0)

/* A zeroed arena is empty and ready. */
struct arena {
	struct arena_block *blocks;
	char *next;
	size_t left;
	bool failed; /* some allocation failed: a string from this arena may be cut short */
};

/* Zeroed memory, or NULL. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);
void arena_free(struct arena *arena);

/* `err`, or -ENOMEM if the arena ever ran out. Every operation that builds strings ends so. */
static inline int arena_status(const struct arena *arena, int err)
{
	return arena->failed ? -ENOMEM : err;
}

/* Points `pointer` at `count` zeroed elements, or returns -ENOMEM from the calling function. */
#define ALLOC(arena, pointer, count) \
	do { \
		(pointer) = arena_alloc((arena), (count), sizeof(*(pointer))); \
		if (!(pointer)) \
			return -ENOMEM; \
	} while (0)

/* These never return NULL: with no memory they give "" and mark the arena as failed. */
const char *arena_strndup(struct arena *arena, const char *text, size_t length);
const char *arena_strdup(struct arena *arena, const char *text);
const char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
const char *arena_lower(struct arena *arena, const char *text);

#define VEC(type) \
	struct { \
		type *v; \
		size_t n, room; \
	}

void *arena_grow(struct arena *arena, const void *items, size_t *room, size_t size);

/* Appends to a VEC, or returns -ENOMEM from the calling function. */
#define PUSH(arena, vec, ...) \
	do { \
		if ((vec).n == (vec).room) { \
			void *grown = arena_grow((arena), (vec).v, &(vec).room, sizeof(*(vec).v)); \
			if (!grown) \
				return -ENOMEM; \
			(vec).v = grown; \
		} \
		(vec).v[(vec).n] = (__VA_ARGS__); \
		(vec).n++; \
	} while (0)

typedef VEC(const char *) strings;
typedef VEC(size_t) indices;

/* A string under construction. */
struct text {
	struct arena *arena;
	char *bytes;
	size_t length, room;
};

void text_add(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vadd(struct text *text, const char *format, va_list args) PRINTF_LIKE(2, 0);
const char *text_get(const struct text *text);

int strings_push(struct arena *arena, strings *out, const char *text);

/* Appends the non-empty pieces of `list` between any of `separators`, without their blanks. */
int strings_split(struct arena *arena, strings *out, const char *list, const char *separators);

#endif
