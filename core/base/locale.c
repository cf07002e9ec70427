#include "core/base/locale.h"

#include <errno.h>

locale_t plain_locale_enter(void)
{
	/* The C locale is a constant of the C library: asking for it allocates nothing. */
	return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void plain_locale_leave(const locale_t *callers)
{
	const int err = errno;

	uselocale(*callers);
	errno = err;
}
