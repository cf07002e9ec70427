#include "core/base/quote.h"

#include <ctype.h>
#include <json-c/json.h>
#include <string.h>

/* The length of the UTF-8 character at `text`, or 0 if there is no valid one. */
static size_t character_length(const char *text)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const uint8_t lead = (uint8_t)*text;
	const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
	uint32_t code = lead & 0xffu >> length;

	if (lead < 0xc0)
		return lead < 0x80;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	return code >= least[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff)
		       ? length
		       : 0;
}

/* File names are any bytes, but JSON is UTF-8: a stray byte becomes U+FFFD. */
static const char *as_utf8(struct arena *arena, const char *text)
{
	struct text out = { .arena = arena };

	for (const char *at = text; *at;) {
		const size_t length = character_length(at);

		if (!length) {
			text_add(&out, "%.*s\xef\xbf\xbd", (int)(at - text), text);
			text = at + 1;
		}
		at += MAX(length, 1);
	}
	return out.length ? arena_printf(arena, "%s%s", text_get(&out), text) : text;
}

const char *quote_json(struct arena *arena, const char *text)
{
	if (!text)
		return "null";
	json_object *string = json_object_new_string(as_utf8(arena, text));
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
