/* Starts the program: its environment, its filter, and the hand-over of the listener. */
#include "harness/exec/server.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_NOT_STARTED = 127 };

/* An errno, or 0 and a descriptor. */
struct parcel {
	int err;
	struct iovec data;
	struct msghdr message;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static void parcel_init(struct parcel *parcel)
{
	memset(parcel, 0, sizeof(*parcel));
	parcel->data = (struct iovec){ &parcel->err, sizeof(parcel->err) };
	parcel->message = (struct msghdr){ .msg_iov = &parcel->data,
					   .msg_iovlen = 1,
					   .msg_control = parcel->control,
					   .msg_controllen = sizeof(parcel->control) };
}

/* `result` is a descriptor or a negative errno. */
static bool send_result(int channel, int result)
{
	struct parcel parcel;
	struct cmsghdr *header = (struct cmsghdr *)parcel.control;

	parcel_init(&parcel);
	header->cmsg_len = CMSG_LEN(sizeof(result));
	header->cmsg_level = SOL_SOCKET;
	header->cmsg_type = SCM_RIGHTS;
	memcpy(CMSG_DATA(header), &result, sizeof(result));
	if (result < 0) {
		parcel.err = -result;
		parcel.message.msg_controllen = 0;
	}
	return sendmsg(channel, &parcel.message, MSG_NOSIGNAL) > 0 && result >= 0;
}

static int receive_result(int channel, int flags, int if_silent)
{
	struct parcel parcel;
	int fd = -EMFILE;

	parcel_init(&parcel);
	if (recvmsg(channel, &parcel.message, flags | MSG_CMSG_CLOEXEC) <= 0)
		return if_silent;
	const struct cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);

	if (header)
		memcpy(&fd, CMSG_DATA(header), sizeof(fd));
	return parcel.err ? -parcel.err : fd;
}

/* A NULL value removes the variable. */
static int set_variable(const char *name, const char *value)
{
	return (value ? setenv(name, value, 1) : unsetenv(name)) ? -errno : 0;
}

static int extend_variable(struct arena *arena, const char *name, const char *more)
{
	const char *old = getenv(name);

	return set_variable(name, old && *old ? arena_printf(arena, "%s:%s", old, more) : more);
}

static int set_environment(struct server *server)
{
	const struct exec_request *request = server->request;
	const struct pmu *core = machine_core_pmu(server->machine, -1);
	const char *forced = core && request->libpfm == LIBPFM_FORCE ? core->pfm_name : NULL;
	const char *cpuid = server->machine->hardware.cpuid;

	/* An x86 perf complains of an id in Arm's form, and with none would use the host's tables.
	 */
	if (!*cpuid || machine_is_arm(server->machine))
		cpuid = "Other-0-0-0";
	/* perf and libpfm4 ask the CPUID instruction, which cannot be trapped. */
	TRY(set_variable("PERF_CPUID", cpuid));
	if (request->libpfm != LIBPFM_OFF) {
		TRY(set_variable("LIBPFM_FORCE_PMU", forced));
		TRY(set_variable("LIBPFM_ENCODE_INACTIVE", forced ? NULL : "1"));
	}
	TRY(set_variable("PMUSIM_CLOCK", request->virtual_clock ? OWN_FOLDER : NULL));
	if (server->entrance == ENTRANCE_AUTO || server->entrance == ENTRANCE_PRELOAD) {
		TRY(extend_variable(&server->scratch, "LD_PRELOAD", SHIM_PATH));
		/* GCC's AddressSanitizer otherwise refuses to start behind a preloaded library. */
		TRY(extend_variable(&server->scratch, "ASAN_OPTIONS", "verify_asan_link_order=0"));
	}
	return arena_status(&server->scratch, 0);
}

/* From the filter's loading until the listener is sent, no trapped call may be made. */
static _Noreturn void become_program(struct server *server, int channel)
{
	char *const *argv;
	char go;

	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || recv(channel, &go, 1, 0) != 1)
		_exit(STATUS_NOT_STARTED);
	const int err = set_environment(server);

	if (!send_result(channel, err ? err : filter_install(&server->traps)))
		_exit(STATUS_NOT_STARTED);
	sigaction(SIGCHLD, &server->program_sigchld, NULL);
	sigprocmask(SIG_SETMASK, &server->program_mask, NULL);
	memcpy(&argv, &server->request->argv, sizeof(argv)); /* execvp() lacks a const */
	execvp(argv[0], argv);
	send_result(channel, -errno);
	_exit(STATUS_NOT_STARTED);
}

static int take_listener(struct server *server, struct diag *diag)
{
	const int err = server->escort ? escort_attach(server->program) : 0;
	struct tracee *tracee;

	if (err)
		return FAIL_AS(err, diag, NOWHERE, "cannot trace the program: %s", strerror(-err));
	send(server->channel, "", 1, MSG_NOSIGNAL);
	server->traps.listener = receive_result(server->channel, 0, -EPIPE);
	if (server->traps.listener == -EBUSY)
		return FAIL_AS(-EBUSY, diag, NOWHERE,
			       "another seccomp listener already serves this process: exec cannot "
			       "run inside exec");
	if (server->traps.listener < 0)
		return FAIL_AS(server->traps.listener, diag, NOWHERE,
			       "cannot install a seccomp filter: %s (see `pmusim exec --doctor`)",
			       strerror(-server->traps.listener));
	const int missing = tracee_add(server, server->program, &tracee);

	if (missing)
		return FAIL_AS(missing, diag, NOWHERE, "cannot find the program in /proc: %s",
			       strerror(-missing));
	tracee->pid = SIM_MAIN_PID;
	tracee->placed = true;
	return 0;
}

int launch_program(struct server *server, struct diag *diag)
{
	int ends[2], status;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return FAIL_AS(-EIO, diag, NOWHERE, "cannot make a socket: %s", strerror(errno));
	server->channel = ends[0];
	server->program = fork();
	if (!server->program) {
		close(ends[0]);
		become_program(server, ends[1]);
	}
	const int failure = errno;

	close(ends[1]);
	if (server->program < 0)
		return FAIL_AS(-EAGAIN, diag, NOWHERE, "cannot fork: %s", strerror(failure));
	const int err = take_listener(server, diag);

	if (err) {
		kill(server->program, SIGKILL);
		while (waitpid(server->program, &status, __WALL) > 0 && WIFSTOPPED(status))
			escort_stopped(server, server->program, status);
	}
	return err;
}

int launch_error(const struct server *server)
{
	return -receive_result(server->channel, MSG_DONTWAIT, 0);
}
