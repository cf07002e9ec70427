#include "harness/exec/trap/route.h"

int routes_add(struct routes *routes, const struct route *table, size_t count, void *self)
{
	if (count > MAX_ROUTES - routes->n)
		return -E2BIG;
	for (size_t i = 0; i < count; i++)
		routes->v[routes->n++] = (struct bound_route){ &table[i], self };
	return 0;
}

/* As an unsigned number, AT_FDCWD is above the start of the range too. */
bool route_matches(const struct route *route, int number, const uint64_t args[CALL_ARGS],
		   int first_fd)
{
	return route->number == number &&
	       (args[route->only.arg] & route->only.mask) == route->only.value &&
	       (!(route->flags & ROUTE_FD) || (uint32_t)args[route->fd_arg] >= (uint32_t)first_fd);
}
