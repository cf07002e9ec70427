/* Names are any bytes, but JSON, YAML and XML are UTF-8. */
#ifndef PMUSIM_CORE_BASE_UTF8_H
#define PMUSIM_CORE_BASE_UTF8_H

#include "core/base/arena.h"

#define UTF8_REPLACEMENT "\xef\xbf\xbd"

/* The length of the character at `text`, whose code goes to `code`; 0 if there is no valid one. */
size_t utf8_decode(const char *text, uint32_t *code);

/* With U+FFFD for each byte that is no part of a valid character. */
const char *utf8_repair(struct arena *arena, const char *text);

#endif
