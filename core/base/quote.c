#include "core/base/quote.h"

#include <ctype.h>
#include <json-c/json.h>
#include <string.h>

const char *quote_json(struct arena *arena, const char *text)
{
	if (!text)
		return "null";
	json_object *string = json_object_new_string(text);
	const char *json =
		string ? json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE)
		       : NULL;
	const char *copy = arena_strdup(arena, json ? json : "\"\"");

	arena->failed |= !json;
	json_object_put(string);
	return copy;
}

const char *quote_xml(struct arena *arena, const char *text)
{
	struct text out = { .arena = arena };

	for (; *text; text++) {
		if (strchr("<>&\"'\n\r\t", *text))
			text_add(&out, "&#%d;", *text);
		else /* XML has no way to write the other control characters. */
			text_add(&out, "%c", (unsigned char)*text < ' ' ? '?' : *text);
	}
	return text_get(&out);
}

const char *quote_csv(struct arena *arena, const char *text, const char *separator)
{
	struct text out = { .arena = arena };

	if (!strpbrk(text, "\"\r\n") && !strstr(text, separator))
		return text;
	text_add(&out, "\"");
	for (; *text; text++)
		text_add(&out, "%s%c", *text == '"' ? "\"" : "", *text);
	text_add(&out, "\"");
	return text_get(&out);
}

const char *quote_line(struct arena *arena, const char *text)
{
	char *copy = arena_alloc(arena, strlen(text) + 1, 1);

	for (size_t i = 0; copy && text[i]; i++)
		copy[i] = (char)(iscntrl((unsigned char)text[i]) ? ' ' : text[i]);
	return copy ? copy : "";
}

static bool shell_safe(const char *word)
{
	for (const char *c = word; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr("_-+=.,:/@%", *c))
			return false;
	return *word;
}

const char *quote_command(struct arena *arena, const char *const *words, size_t count)
{
	struct text out = { .arena = arena };

	for (size_t i = 0; i < count; i++) {
		const char *quote = shell_safe(words[i]) ? "" : "'";

		text_add(&out, "%s%s", i ? " " : "", quote);
		for (const char *c = words[i]; *c; c++)
			text_add(&out, "%c%s", *c, *c == '\'' ? "\\''" : "");
		text_add(&out, "%s", quote);
	}
	return text_get(&out);
}

int split_command(struct arena *arena, const char *line, struct place place, strings *words,
		  struct diag *diag)
{
	const char *c = line;
	char *out;

	ALLOC(arena, out, strlen(line) + 1);
	while (*(c += strspn(c, " \t\r\n"))) {
		const char *word = out, *opened = NULL;

		if (c[0] == '\\' && isspace((unsigned char)c[1])) { /* a continued line */
			c++;
			continue;
		}
		for (; *c && (opened || !isspace((unsigned char)*c)); c++) {
			if (opened && *c == *opened)
				opened = NULL;
			else if (!opened && (*c == '\'' || *c == '"'))
				opened = c;
			else if (*c == '\\' && c[1] &&
				 (!opened || (*opened == '"' && strchr("\"\\", c[1]))))
				*out++ = *++c;
			else
				*out++ = *c;
		}
		if (opened)
			return FAIL(diag, place_within(place, line, (size_t)(opened - line)),
				    "this quote is never closed");
		out++;
		PUSH(arena, *words, word);
	}
	return 0;
}
