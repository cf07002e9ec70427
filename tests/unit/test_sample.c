/* The sample decoder, on bytes written out from the kernel's layout and on the simulator's. */
#include "core/abi/sample.h"
#include "core/base/number.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

#define BRANCHES (PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER)

/* u32 type, u16 misc, u16 size, as a little-endian machine holds them. */
#define HEADER(type, words) ((uint64_t)(type) | UINT64_C(8) * (words) << 48)

static struct perf_event_attr sampling(uint64_t branch_type)
{
	return (struct perf_event_attr){ .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_BRANCH_STACK,
					 .branch_sample_type = branch_type };
}

/* A leader that does not log, and three members of which the first and last do. */
static struct sample_layout group_layout(uint64_t more)
{
	const struct perf_event_attr leader = sampling(BRANCHES | more),
				     logs = sampling(PERF_SAMPLE_BRANCH_COUNTERS);
	const struct perf_event_attr ignored = { .branch_sample_type =
							 PERF_SAMPLE_BRANCH_COUNTERS };
	const struct perf_event_attr *const group[] = { &leader, &logs, &ignored, &logs };
	struct sample_layout layout;

	assert_ok(sample_layout_init(&layout, group, COUNT_OF(group), 0, 2), NULL);
	return layout;
}

static struct sample decode(const struct sample_layout *layout, const uint64_t *words, size_t bytes)
{
	struct sample sample = { 0 };
	bool is_sample = false;

	assert_int_equal(sample_decode(layout, words, bytes, &sample, &is_sample), bytes);
	assert_true(is_sample);
	return sample;
}

static void check_count(const struct sample_layout *layout, const struct sample *sample,
			size_t branch, size_t field, uint64_t count)
{
	bool saturated;

	assert_int_equal(sample_branch_count(layout, sample, branch, field, &saturated), count);
	assert_int_equal(saturated, count == 3);
}

/* clang-format off */
static const uint64_t with_index[] = {
	HEADER(9, 12), 0x401000,
	2, 31,           /* nr, hw_idx */
	0xa0, 0xa1, 2,   /* from, to, flags */
	0xb0, 0xb1, 1,
	0x9, 0x3,        /* 10 01, 00 11 */
};
/* clang-format on */

static void fields_belong_to_the_members_that_log(void **state)
{
	const struct sample_layout layout = group_layout(0);

	(void)state;
	assert_int_equal(layout.nr_logged, 2);
	assert_int_equal(layout.logged[0], 1);
	assert_int_equal(layout.logged[1], 3);
}

static void counters_follow_the_entries_and_saturate(void **state)
{
	const struct sample_layout layout = group_layout(PERF_SAMPLE_BRANCH_HW_INDEX);
	const struct sample sample = decode(&layout, with_index, sizeof(with_index));

	(void)state;
	assert_int_equal(sample.ip, 0x401000);
	assert_int_equal(sample.nr_branches, 2);
	assert_int_equal(sample.hw_index, 31);
	assert_ptr_equal(sample.branches, &with_index[4]);
	check_count(&layout, &sample, 0, 0, 1);
	check_count(&layout, &sample, 0, 1, 2);
	check_count(&layout, &sample, 1, 0, 3);
	check_count(&layout, &sample, 1, 1, 0);
}

static void without_an_index_the_entries_come_at_once(void **state)
{
	static const uint64_t words[] = { HEADER(9, 7), 0x401000, 1, 0xa0, 0xa1, 2, 0xe };
	const struct sample_layout layout = group_layout(0);
	const struct sample sample = decode(&layout, words, sizeof(words));

	(void)state;
	assert_int_equal(sample.nr_branches, 1);
	assert_ptr_equal(sample.branches, &words[3]);
	check_count(&layout, &sample, 0, 0, 2);
	check_count(&layout, &sample, 0, 1, 3);
}

static void no_entries_with_or_without_an_index(void **state)
{
	static const uint64_t no_stack[] = { HEADER(9, 3), 0x401000, 0 },
			      empty[] = { HEADER(9, 4), 0x401000, 0, 5 };
	const struct sample_layout layout = group_layout(PERF_SAMPLE_BRANCH_HW_INDEX);

	(void)state;
	assert_int_equal(decode(&layout, no_stack, sizeof(no_stack)).nr_branches, 0);
	assert_int_equal(decode(&layout, empty, sizeof(empty)).nr_branches, 0);
	assert_int_equal(decode(&layout, empty, sizeof(empty)).hw_index, 5);
}

static void a_record_cut_off_anywhere_is_refused(void **state)
{
	const struct sample_layout layout = group_layout(PERF_SAMPLE_BRANCH_HW_INDEX);
	struct sample sample;
	bool is_sample;

	(void)state;
	for (size_t bytes = 1; bytes < sizeof(with_index); bytes++) {
		uint64_t *cut = malloc(bytes);

		memcpy(cut, with_index, bytes);
		assert_int_equal(sample_decode(&layout, cut, bytes, &sample, &is_sample), -EBADMSG);
		if (bytes >= sizeof(*cut)) /* and with a header that agrees */
			cut[0] = HEADER(9, bytes / sizeof(*cut));
		assert_int_equal(sample_decode(&layout, cut, bytes, &sample, &is_sample), -EBADMSG);
		free(cut);
	}
}

static void a_count_that_overflows_is_refused(void **state)
{
	static const uint64_t words[] = { HEADER(9, 5), 0x401000, UINT64_MAX / 3 + 1, 0, 0 };
	const struct sample_layout layout = group_layout(0);
	struct sample sample;
	bool is_sample;

	(void)state;
	assert_int_equal(sample_decode(&layout, words, sizeof(words), &sample, &is_sample),
			 -EBADMSG);
}

static void other_records_are_stepped_over(void **state)
{
	static const uint64_t words[] = { HEADER(PERF_RECORD_LOST, 3), 1, 2, HEADER(9, 3) };
	const struct sample_layout layout = group_layout(0);
	struct sample sample;
	bool is_sample = true;

	(void)state;
	assert_int_equal(sample_decode(&layout, words, sizeof(words), &sample, &is_sample), 24);
	assert_false(is_sample);
}

static void every_part_before_the_branches(void **state)
{
	/* clang-format off */
	static const uint64_t words[] = {
		HEADER(9, 25), 101, 102, 103 | UINT64_C(104) << 32, 105, 106, 107, 108, 109, 110,
		2, 20, 10, 111, 112,  /* a group of two, with both times */
		2, 0xc0, 0xc1,        /* the call chain */
		12, 0,                /* 12 raw bytes after their u32 length */
		1, 0xa0, 0xa1, 0,
		0,                    /* a later part */
	};
	/* clang-format on */
	const struct sample_layout layout = { .sample_type = PERF_SAMPLE_IDENTIFIER |
							     (2 * PERF_SAMPLE_REGS_USER - 1),
					      .read_format = FORMAT_TIMES | PERF_FORMAT_GROUP };
	const struct sample s = decode(&layout, words, sizeof(words));
	const uint64_t parts[] = { s.identifier,
				   s.ip,
				   s.pid,
				   s.tid,
				   s.time,
				   s.address,
				   s.id,
				   s.stream_id,
				   s.cpu,
				   s.period,
				   s.readout.values[0],
				   s.readout.values[1] };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		assert_int_equal(parts[i], 101 + i);
	assert_int_equal(s.readout.running_ns, 10);
	assert_int_equal(s.nr_branches, 1);
	assert_int_equal(s.branches[1], 0xa1);
	assert_null(s.counters);
}

static struct sim *sierra_forest(struct model *model)
{
	static const char rates[] = "rates: {branches: 1M, r11: 2M, r12: 9M, r13: 1M}";
	struct diag diag = { 0 };
	struct node *documents;
	struct sim *sim;

	model_of(model, "intel-sierraforest --set call_cost=0");
	assert_ok(boot_sim(&sim, &model->catalog, &diag), &diag);
	assert_ok(node_parse(&model->arena, "rates", rates, strlen(rates), &documents, &diag),
		  &diag);
	assert_ok(workloads_add(sim, &model->catalog, documents->first, &diag), &diag);
	return sim;
}

static int open_raw(struct backend *backend, struct perf_event_attr *attr, uint64_t config,
		    int group)
{
	attr->type = PERF_TYPE_RAW;
	attr->config = config;
	return backend->ops->open(backend,
				  &(struct open_call){ .attr = *attr, .cpu = -1, .group = group });
}

/* With a branch for each r13, a branch has two of r11 and nine of r12 before it. */
static void the_simulator_logs_the_workloads_rates(void **state)
{
	struct perf_event_attr leader = sampling(BRANCHES | PERF_SAMPLE_BRANCH_COUNTERS |
						 PERF_SAMPLE_BRANCH_HW_INDEX),
			       member = sampling(PERF_SAMPLE_BRANCH_COUNTERS);
	const struct perf_event_attr *const group[] = { &leader, &member, &member };
	struct model model;
	struct sim *sim = sierra_forest(&model);
	struct backend *backend = sim_backend(sim);
	struct sample_layout layout;
	uint64_t words[1024];

	(void)state;
	leader.sample_period = 1000;
	leader.sample_type |= PERF_SAMPLE_READ | PERF_SAMPLE_TID | PERF_SAMPLE_RAW |
			      PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_PERIOD;
	const int handle = open_raw(backend, &leader, 0x13, -1);

	assert_ok(open_raw(backend, &member, 0x11, handle), NULL);
	assert_ok(open_raw(backend, &member, 0x12, handle), NULL);
	assert_ok(sample_layout_init(&layout, group, COUNT_OF(group), 0, 2), NULL);
	sim_advance_to(sim, 3500 * NS_PER_US);
	assert_int_equal(backend->ops->samples(backend, handle, words, 64), -ENOSPC);
	const size_t bytes = (size_t)backend->ops->samples(backend, handle, words, sizeof(words));

	for (size_t i = 0; i < 3; i++) {
		const struct sample sample =
			decode(&layout, words + i * bytes / 3 / sizeof(*words), bytes / 3);

		assert_int_equal(sample.tid, SIM_MAIN_PID);
		assert_int_equal(sample.period, 1000);
		assert_int_equal(sample.nr_branches, 32);
		for (size_t branch = 0; branch < sample.nr_branches; branch++)
			assert_int_equal(sample.counters[branch], 1 | 2 << 2 | 3 << 4);
	}
	assert_int_equal(backend->ops->samples(backend, handle, words, sizeof(words)), 0);
	sim_advance_to(sim, 100 * NS_PER_S);
	while (backend->ops->samples(backend, handle, words, sizeof(words)) > 0)
		assert_int_equal((uint32_t)words[0], PERF_RECORD_SAMPLE);
	sim_advance_to(sim, 100 * NS_PER_S + NS_PER_MS);
	assert_true(backend->ops->samples(backend, handle, words, sizeof(words)) > 0);
	assert_int_equal((uint32_t)words[0], PERF_RECORD_LOST);
	sim_free(sim);
	model_free(&model);
}

static void the_simulator_applies_the_rules_at_open(void **state)
{
	struct perf_event_attr leader = sampling(BRANCHES),
			       member = sampling(PERF_SAMPLE_BRANCH_COUNTERS), plain = { 0 };
	struct perf_event_attr stack =
		sampling(PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_USER);
	struct model model;
	struct sim *sim = sierra_forest(&model);
	struct backend *backend = sim_backend(sim);

	(void)state;
	leader.sample_period = stack.sample_period = 1000;
	assert_int_equal(open_raw(backend, &member, 0x11, open_raw(backend, &plain, 0x13, -1)),
			 -EINVAL);
	assert_int_equal(open_raw(backend, &member, 0x11, open_raw(backend, &stack, 0x13, -1)),
			 -EINVAL);
	const int handle = open_raw(backend, &leader, 0x13, -1);

	assert_int_equal(open_raw(backend, &member, 0x1000011, handle), -EINVAL);
	for (int i = 0; i < 4; i++)
		assert_ok(open_raw(backend, &member, 0x11, handle), NULL);
	assert_int_equal(open_raw(backend, &member, 0x11, handle), -EINVAL);
	assert_ok(open_raw(backend, &plain, 0x11, handle), NULL);
	sim_free(sim);
	model_free(&model);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fields_belong_to_the_members_that_log),
		cmocka_unit_test(counters_follow_the_entries_and_saturate),
		cmocka_unit_test(without_an_index_the_entries_come_at_once),
		cmocka_unit_test(no_entries_with_or_without_an_index),
		cmocka_unit_test(a_record_cut_off_anywhere_is_refused),
		cmocka_unit_test(a_count_that_overflows_is_refused),
		cmocka_unit_test(other_records_are_stepped_over),
		cmocka_unit_test(every_part_before_the_branches),
		cmocka_unit_test(the_simulator_logs_the_workloads_rates),
		cmocka_unit_test(the_simulator_applies_the_rules_at_open),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
