/* confine [--refuse CALL]... PROGRAM...: runs a program under a filter like a container's. */
#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int refuse(scmp_filter_ctx filter, const char *call, int err)
{
	return seccomp_rule_add(filter, SCMP_ACT_ERRNO(err), seccomp_syscall_resolve_name(call), 0);
}

int main(int argc, char **argv)
{
	static const char *const refused[] = { "perf_event_open", "unshare", "setns",
					       "mount",		  "kcmp",    "pidfd_getfd" };
	const struct scmp_arg_cmp new_user = { 0, SCMP_CMP_MASKED_EQ, CLONE_NEWUSER,
					       CLONE_NEWUSER };
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	int first = 1, err = 0;

	for (size_t i = 0; i < sizeof(refused) / sizeof(*refused); i++)
		err |= refuse(filter, refused[i], EPERM);
	for (; first + 1 < argc && strcmp(argv[first], "--refuse") == 0; first += 2)
		err |= refuse(filter, argv[first + 1], EPERM);
	/* A filter cannot see clone3()'s flags, so libc is made to fall back on clone(). */
	err |= refuse(filter, "clone3", ENOSYS);
	err |= seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(clone), 1, &new_user);
	if (first >= argc || err || seccomp_load(filter)) {
		fputs("confine: no program, or the filter could not be loaded\n", stderr);
		return 2;
	}
	execvp(argv[first], argv + first);
	perror(argv[first]);
	return 2;
}
