#include "core/machine/term.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

const char *term_skip_blanks(const char *text)
{
	for (;; text++) {
		if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
			text += 2;
		else if (strncmp(text, "\xc2\xa0", 2) == 0)
			text++;
		else if (!isspace((unsigned char)*text) &&
			 !(text[0] == '\\' && isspace((unsigned char)text[1])))
			return text;
	}
}

static size_t word_length(const char *text, const char *also)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || (text[length] && strchr(also, text[length])))
		length++;
	return length;
}

enum term_fault term_scan(const char *text, struct term_span *out)
{
	*out = (struct term_span){ .name = text, .name_length = word_length(text, "_.-") };
	out->end = text + out->name_length;
	if (!out->name_length)
		return TERM_NO_NAME;
	const char *equals = term_skip_blanks(out->end);

	if (*equals != '=')
		return TERM_SOUND;
	const char *value = term_skip_blanks(equals + 1);
	const bool label = out->name_length == 4 && strncasecmp(text, "name", 4) == 0;

	out->end = value;
	if (*value == '\'' || *value == '"') {
		const char *close = strchr(value + 1, *value);

		if (!close)
			return TERM_OPEN_QUOTE;
		out->value = value + 1;
		out->value_length = (size_t)(close - out->value);
		out->end = close + 1;
		return TERM_SOUND;
	}
	out->value = value;
	out->value_length = word_length(value, label ? "_.-?*:=@#%+[]!" : "_.-?!");
	out->end += out->value_length;
	return out->value_length ? TERM_SOUND : TERM_NO_VALUE;
}

int term_next(const char **list, struct plain_term *out, struct place place, struct diag *diag)
{
	const char *text = term_skip_blanks(*list);
	struct term_span span;

	while (*text == ',')
		text = term_skip_blanks(text + 1);
	if (!*text)
		return 0;
	const enum term_fault fault = term_scan(text, &span);

	*list = term_skip_blanks(span.end);
	if (fault || (**list && **list != ','))
		return FAIL(diag, place, "expected a term such as event=0x3c, not '%.*s'",
			    (int)MIN(strcspn(text, ","), MAX_TERM), text);
	if (MAX(span.name_length, span.value_length) >= MAX_TERM)
		return FAIL(diag, place, "a term is longer than %d characters", MAX_TERM - 1);
	out->has_value = span.value;
	snprintf(out->name, sizeof(out->name), "%.*s", (int)span.name_length, span.name);
	snprintf(out->value, sizeof(out->value), "%.*s", (int)span.value_length,
		 span.value ? span.value : "");
	return 1;
}
