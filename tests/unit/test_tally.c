/* How readings become rows, and what the engine asks of the kernel, on scripted counters. */
#include "tests/support/scripted.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* CPUs 0-3; the threads of a core are 0 and 1, and 2 and 3. */
#define SMALL "intel-skylake"
#define TWO_DIES SMALL " --set dies=2 --set cores=4 --set threads=1"

/* "LABEL=VALUE" for each row, with the fate in place of a value where there is none. */
static void check_rows(struct scripted *s, const char *machine, const char *line,
		       const char *expected)
{
	struct text rows = { .arena = &s->model.arena };

	scripted_run(s, machine, line);
	for (size_t i = 0; i < s->cells.n; i++) {
		text_add(&rows, "%s%s=", i ? ", " : "", s->labels.v[i] + (*s->labels.v[i] == ' '));
		if (cell_counted(&s->cells.v[i]))
			text_add(&rows, "%" PRIu64, saturate(s->cells.v[i].value));
		else
			text_add(&rows, "%s", fate_names[s->cells.v[i].status]);
	}
	assert_string_equal(text_get(&rows), expected);
	scripted_free(s);
}

/* CPU n counts 10^n in each second. */
static struct reading steady(const struct scripted *s, const struct open_call *call)
{
	static const uint64_t rates[] = { 1, 10, 100, 1000 };

	return (struct reading){ rates[call->cpu] * s->now_ns / NS_PER_S, s->now_ns, s->now_ns };
}

static void make_per_package(struct event_list *list)
{
	list->events.v[0].per_package = true;
}

static void a_per_package_event_counts_once_a_die(void **state)
{
	(void)state;
	check_rows(&(struct scripted){ .reading = steady, .adjust = make_per_package }, TWO_DIES,
		   "-a -e r1,r2", "r1=101, r2=1111");
	check_rows(&(struct scripted){ .reading = steady, .adjust = make_per_package }, TWO_DIES,
		   "-C 1-3 -A -e r1", "CPU1 r1=10, CPU2 r1=100");
}

static void make_snapshot(struct event_list *list)
{
	list->events.v[0].snapshot = true;
}

static void a_snapshot_is_no_difference(void **state)
{
	(void)state;
	check_rows(&(struct scripted){ .reading = steady, .adjust = make_snapshot }, SMALL,
		   "-C 1 -e r1,r2 -I 1000 --interval-count 3",
		   "r1=10, r2=10, r1=20, r2=10, r1=30, r2=10");
}

static struct reading cpu_1_starves(const struct scripted *s, const struct open_call *call)
{
	return call->cpu == 1 ? (struct reading){ 0, s->now_ns, 0 } : steady(s, call);
}

static void a_cpu_that_never_ran_spoils_its_unit_but_not_the_machine(void **state)
{
	(void)state;
	check_rows(&(struct scripted){ .reading = cpu_1_starves }, SMALL, "-a -e r1 --per-core",
		   "S0-D0-C0 r1=never, S0-D0-C1 r1=1100");
	check_rows(&(struct scripted){ .reading = cpu_1_starves }, SMALL, "-a -e r1", "r1=1101");
}

static struct reading uneven(const struct scripted *s, const struct open_call *call)
{
	(void)s;
	return (struct reading){ 10, 1000, call->cpu ? 1000 : 600 };
}

static void each_cpu_is_scaled_by_its_own_times_and_rounded(void **state)
{
	(void)state;
	check_rows(&(struct scripted){ .reading = uneven }, SMALL, "-C 0,1 -e r1", "r1=27");
	check_rows(&(struct scripted){ .reading = uneven }, SMALL, "-C 0,1 -e r1 --no-scale",
		   "r1=20");
}

static void percore_sums_the_threads_of_a_core(void **state)
{
	(void)state;
	check_rows(&(struct scripted){ .reading = steady }, SMALL, "-aA -e r1/percore,name=c/",
		   "S0-D0-C0 c=11, S0-D0-C1 c=1100");
	check_rows(&(struct scripted){ .reading = steady }, SMALL,
		   "-aA --percore-show-thread -e r1/percore=1,name=c/",
		   "CPU0 c=11, CPU1 c=11, CPU2 c=1100, CPU3 c=1100");
	check_rows(&(struct scripted){ .reading = steady }, SMALL, "-a -e r1/percore=1,name=c/",
		   "c=1111");
}

static void a_summary_is_the_whole_run(void **state)
{
	(void)state;
	check_rows(&(struct scripted){ .reading = steady }, SMALL,
		   "-C 2 -e r1,duration_time -I 1000 --interval-count 2 --summary",
		   "r1=100, duration_time=1000000000, r1=100, duration_time=1000000000, "
		   "r1=200, duration_time=2000000000");
}

static struct reading by_run(const struct scripted *s, const struct open_call *call)
{
	static const uint64_t counts[] = { 90, 100, 110, 0 };

	(void)call;
	return (struct reading){ counts[s->runs_done], 1000, counts[s->runs_done] ? 1000 : 0 };
}

static void repeated_runs_give_the_mean_and_its_standard_error(void **state)
{
	struct scripted s = { .reading = by_run };

	(void)state;
	scripted_run(&s, SMALL, "-C 0 -e r1 -r 3");
	assert_int_equal(s.cells.n, 1);
	assert_true(s.cells.v[0].value == 100 && s.cells.v[0].running_ns == 1000);
	assert_true(fabs(s.cells.v[0].noise - 10 / sqrt(3) / 100) < 1e-6);
	scripted_free(&s);
	s = (struct scripted){ .reading = by_run };
	scripted_run(&s, SMALL, "-C 0 -e r1 -r 4");
	assert_true(s.cells.v[0].status == FATE_MULTIPLEXED && s.cells.v[0].running_ns == 750);
	scripted_free(&s);
}

static void each_of_the_repeated_runs_has_its_own_intervals(void **state)
{
	(void)state;
	check_rows(&(struct scripted){ .reading = by_run }, SMALL,
		   "-C 0 -e r1 -r 2 -I 100 --interval-count 1", "r1=90, r1=100");
}

static struct reading barely_once(const struct scripted *s, const struct open_call *call)
{
	(void)call;
	return (struct reading){ !s->runs_done, 3, !s->runs_done };
}

static void an_event_that_ran_in_any_run_has_run(void **state)
{
	(void)state;
	check_rows(&(struct scripted){ .reading = barely_once }, SMALL, "-C 0 -e r1 -r 3", "r1=1");
}

static void a_percore_event_has_the_times_of_its_core(void **state)
{
	struct scripted s = { .reading = uneven };

	(void)state;
	scripted_run(&s, SMALL, "-C 0,1 -A -e r1/percore/");
	assert_true(s.cells.v[0].enabled_ns == 2000 && s.cells.v[0].running_ns == 1600);
	scripted_free(&s);
}

static int refuse_kernel_mode(const struct scripted *s, const struct open_call *call)
{
	(void)s;
	return call->attr.exclude_kernel ? 0 : -EACCES;
}

static void only_a_paranoid_kernel_is_asked_again_for_user_mode(void **state)
{
	struct scripted s = { .reading = steady, .refusal = refuse_kernel_mode };

	(void)state;
	scripted_run(&s, SMALL " --set paranoid=2", "-C 0 -e r1");
	assert_true(s.calls.n == 1 && s.calls.v[0].attr.exclude_hv);
	scripted_free(&s);
	check_rows(&(struct scripted){ .reading = steady, .refusal = refuse_kernel_mode },
		   SMALL " --set paranoid=1", "-C 0 -e r1", "r1=refused");
}

static void make_implied(struct event_list *list)
{
	list->events.v[0].implied = list->events.v[1].implied = true;
}

static int refuse_r1(const struct scripted *s, const struct open_call *call)
{
	(void)s;
	return call->attr.config == 1 ? -EINVAL : 0;
}

static void the_refused_leader_of_a_default_metric_ends_nothing(void **state)
{
	(void)state;
	check_rows(&(struct scripted){ .reading = steady,
				       .refusal = refuse_r1,
				       .adjust = make_implied },
		   SMALL, "-C 0 -e {r1,r2},r3", "r3=1");
}

static int refuse_second_box(const struct scripted *s, const struct open_call *call)
{
	return call->attr.type == machine_pmu_named(s->model.machine, s->data)->type ? -EINVAL : 0;
}

static void the_first_box_speaks_for_a_merged_row(void **state)
{
	(void)state;
	check_rows(&(struct scripted){ .reading = steady,
				       .refusal = refuse_second_box,
				       .data = "uncore_cbox_1" },
		   SMALL, "-a -e cbox/event=1,name=c/", "c=1");
	check_rows(&(struct scripted){ .reading = steady,
				       .refusal = refuse_second_box,
				       .data = "uncore_cbox_0" },
		   SMALL, "-a -e cbox/event=1,name=c/", "c=refused");
}

static void an_uncore_event_opens_on_one_cpu_of_its_domain(void **state)
{
	(void)state;
	check_rows(&(struct scripted){ .reading = steady }, SMALL,
		   "-C 2,3 -A -e uncore_cbox_0/event=1,name=c/", "CPU2 c=100");
	check_rows(&(struct scripted){ .reading = steady }, SMALL,
		   "-C 0,3 -A -e uncore_cbox_0/event=1,name=c/", "CPU0 c=1");
}

static void the_copies_of_a_shared_event_are_one_client(void **state)
{
	struct scripted s = { .reading = steady };
	struct text calls = { .arena = &s.model.arena };

	(void)state;
	scripted_run(&s, SMALL, "-C 1 --bpf-counters -e r1,r2 --for-each-cgroup a,b/c/");
	for (const struct open_call *c = s.calls.v; c < s.calls.v + s.calls.n; c++)
		text_add(&calls, "%" PRIu32 "%s ", c->client, c->cgroup);
	assert_string_equal(text_get(&calls), "1/a 2/a 1/b/c 2/b/c ");
	scripted_free(&s);
}

static void counting_asks_for_no_samples_and_inherits_unless_told(void **state)
{
	static const char *const lines[] = { "-C 1 -e r1/freq=99/", "-C 1 -e r1/period=5/ -i" };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(lines); i++) {
		struct scripted s = { .reading = steady };

		scripted_run(&s, SMALL, lines[i]);
		const struct perf_event_attr *attr = &s.calls.v[0].attr;

		assert_true(!attr->freq && !attr->sample_period && attr->disabled);
		assert_true(attr->inherit == !i && s.calls.v[0].flags == PERF_FLAG_FD_CLOEXEC);
		scripted_free(&s);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_per_package_event_counts_once_a_die),
		cmocka_unit_test(a_snapshot_is_no_difference),
		cmocka_unit_test(a_cpu_that_never_ran_spoils_its_unit_but_not_the_machine),
		cmocka_unit_test(each_cpu_is_scaled_by_its_own_times_and_rounded),
		cmocka_unit_test(percore_sums_the_threads_of_a_core),
		cmocka_unit_test(a_summary_is_the_whole_run),
		cmocka_unit_test(repeated_runs_give_the_mean_and_its_standard_error),
		cmocka_unit_test(each_of_the_repeated_runs_has_its_own_intervals),
		cmocka_unit_test(an_event_that_ran_in_any_run_has_run),
		cmocka_unit_test(a_percore_event_has_the_times_of_its_core),
		cmocka_unit_test(only_a_paranoid_kernel_is_asked_again_for_user_mode),
		cmocka_unit_test(the_refused_leader_of_a_default_metric_ends_nothing),
		cmocka_unit_test(the_first_box_speaks_for_a_merged_row),
		cmocka_unit_test(an_uncore_event_opens_on_one_cpu_of_its_domain),
		cmocka_unit_test(the_copies_of_a_shared_event_are_one_client),
		cmocka_unit_test(counting_asks_for_no_samples_and_inherits_unless_told),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
