#include "core/base/json.h"

#include "core/base/quote.h"
#include "core/base/utf8.h"

#include <inttypes.h>
#include <json-c/json.h>
#include <math.h>

struct json {
	struct arena *arena;
	json_type type; /* every number is a "double" that carries its own digits */
	bool truth;
	const char *key, *text;
	struct json *first, *last, *next;
};

static struct json *new_value(struct arena *arena, json_type type)
{
	struct json *value = arena_alloc(arena, 1, sizeof(*value));

	if (value)
		*value = (struct json){ .arena = arena, .type = type };
	return value;
}

static const char *kept(struct arena *arena, const char *text)
{
	return text ? utf8_repair(arena, arena_strdup(arena, text)) : "";
}

static struct json *add(struct json *parent, const char *key, json_type type, const char *text)
{
	struct json *child = parent ? new_value(parent->arena, type) : NULL;

	if (!child)
		return NULL;
	child->key = kept(parent->arena, key);
	child->text = kept(parent->arena, text);
	*(parent->last ? &parent->last->next : &parent->first) = child;
	parent->last = child;
	return child;
}

struct json *json_new_object(struct arena *arena)
{
	return new_value(arena, json_type_object);
}

struct json *json_new_array(struct arena *arena)
{
	return new_value(arena, json_type_array);
}

struct json *json_add_object(struct json *parent, const char *key)
{
	return add(parent, key, json_type_object, NULL);
}

struct json *json_add_array(struct json *parent, const char *key)
{
	return add(parent, key, json_type_array, NULL);
}

void json_add_null(struct json *parent, const char *key)
{
	add(parent, key, json_type_null, NULL);
}

void json_add_bool(struct json *parent, const char *key, bool value)
{
	struct json *child = add(parent, key, json_type_boolean, NULL);

	if (child)
		child->truth = value;
}

void json_add_int(struct json *parent, const char *key, int64_t value)
{
	struct json *child = add(parent, key, json_type_double, NULL);

	if (child)
		child->text = arena_printf(child->arena, "%" PRId64, value);
}

void json_add_u64(struct json *parent, const char *key, uint64_t value)
{
	struct json *child = add(parent, key, json_type_double, NULL);

	if (child)
		child->text = arena_printf(child->arena, "%" PRIu64, value);
}

void json_add_real(struct json *parent, const char *key, double value, int decimals)
{
	struct json *child =
		add(parent, key, isfinite(value) ? json_type_double : json_type_null, NULL);

	if (child)
		child->text = decimals < 0 ? arena_printf(child->arena, "%.15g", value)
					   : arena_printf(child->arena, "%.*f", decimals, value);
}

void json_add_string(struct json *parent, const char *key, const char *text)
{
	add(parent, key, text ? json_type_string : json_type_null, text);
}

void json_add_strings(struct json *parent, const char *key, const char *const *texts, size_t count)
{
	struct json *array = json_add_array(parent, key);

	for (size_t i = 0; i < count; i++)
		json_add_string(array, NULL, texts[i]);
}

static json_object *convert(const struct json *value)
{
	json_object *made = NULL;

	switch (value->type) {
	case json_type_null:
		return NULL;
	case json_type_boolean:
		made = json_object_new_boolean(value->truth);
		break;
	case json_type_string:
		made = json_object_new_string(value->text);
		break;
	case json_type_object:
		made = json_object_new_object();
		break;
	case json_type_array:
		made = json_object_new_array();
		break;
	default:
		made = json_object_new_double_s(0, value->text);
	}
	value->arena->failed |= !made;
	for (const struct json *child = value->first; made && child; child = child->next) {
		json_object *item = convert(child);

		if (value->type == json_type_array
			    ? json_object_array_add(made, item)
			    : json_object_object_add_ex(made, child->key, item,
							JSON_C_OBJECT_KEY_IS_CONSTANT)) {
			json_object_put(item);
			value->arena->failed = true;
		}
	}
	return made;
}

const char *json_text(const struct json *root, enum json_layout layout)
{
	static const int flags[] = {
		[JSON_COMPACT] = JSON_C_TO_STRING_PLAIN,
		[JSON_SPACED] = JSON_C_TO_STRING_SPACED,
		[JSON_INDENTED] = JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_PRETTY,
	};

	if (!root)
		return "null";
	json_object *made = convert(root);

	errno = 0;
	const char *text = json_object_to_json_string_ext(
		made, flags[layout] | JSON_C_TO_STRING_NOSLASHESCAPE);

	/* json-c drops a piece of a string, and goes on, if its buffer cannot grow. */
	root->arena->failed |= !text || errno == ENOMEM;
	text = arena_strdup(root->arena, text ? text : "null");
	json_object_put(made);
	return text;
}

const char *quote_json(struct arena *arena, const char *text)
{
	if (!text)
		return "null";
	const struct json value = { .arena = arena,
				    .type = json_type_string,
				    .text = utf8_repair(arena, text) };

	return json_text(&value, JSON_COMPACT);
}
