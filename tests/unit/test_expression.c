/* The expression language, against values worked out from its definition. */
#include "core/metrics/expr.h"
#include "tests/support/support.h"

#include <math.h>
#include <string.h>

static int no_metric(struct expr_scope *scope, const char *name, size_t *op)
{
	(void)scope;
	(void)name;
	*op = 0;
	return 0;
}

static int answer(struct expr_scope *scope, enum query query, const char *name, double *value)
{
	(void)scope;
	*value = strcmp(name, "yes") == 0;
	return query == QUERY_LITERAL && *value == 0 && strcmp(name, "no") != 0 ? -ENOENT : 0;
}

static int compile(struct program *program, const char *text, size_t *result, struct diag *diag)
{
	struct expr_scope scope = { no_metric, answer };

	TRY(expr_compile(program, text, &scope, (struct place){ "m", 1, 1 }, result, diag));
	expr_mark(program, *result);
	return 0;
}

/* The event "e7" counts 7, and any other was not counted. */
static double value_of(const char *text)
{
	struct arena arena = { 0 };
	struct program program = { .arena = &arena };
	struct diag diag = { 0 };
	size_t result = 0;

	assert_ok(compile(&program, text, &result, &diag), &diag);
	for (struct op *op = program.ops.v; op < program.ops.v + program.ops.n; op++)
		if (op->event)
			op->value = op->event[0] == 'e' ? (double)(op->event[1] - '0') : NAN;
	expr_evaluate(&program);
	const double value = program.ops.v[result].value;

	arena_free(&arena);
	return value;
}

static void check_value(const char *text, double expected)
{
	const double value = value_of(text);

	if (isnan(expected) ? !isnan(value) : value != expected)
		fail_msg("%s is %g, not %g", text, value, expected);
}

/* Each is tried with constants, which are folded, and with events, which are not. */
static void operators_bind_as_in_perf(void **state)
{
	static const struct {
		const char *text;
		double value;
	} cases[] = {
		{ "1 + 2 * 3", 7 },
		{ "(1 + 2) * 3", 9 },
		{ "8 - 3 - 2", 3 },
		{ "8 / 4 / 2", 1 },
		{ "7 / 2", 3.5 },
		{ "7 % 4 * 2", 6 },
		{ "-2 * -3", 6 },
		{ "--2", 2 },
		{ "1 - -1", 2 },
		{ "-7 % 4", -3 },
		{ "1 + 1 > 1", 1 },
		{ "3 > 2 > 1", 0 },
		{ "2 < 2", 0 },
		{ "1 < 2 & 4 > 3", 1 },
		{ "2 & 4", 1 },
		{ "2 | 4", 1 },
		{ "2 ^ 4", 0 },
		{ "0 ^ 4", 1 },
		{ "0 | 0", 0 },
		{ "1 | 0 & 0", 1 },
		{ "1 | 1 ^ 1", 1 },
		{ "1 ^ 1 & 0", 1 },
		{ "1 + 1 if 0 else 3 + 4", 7 },
		{ "5 if 0 | 1 else 6", 5 },
		{ "1 if 0 else 2 if 0 else 3", 3 },
		{ "1 if 1 else 2 if 0 else 3", 1 },
		{ "min(3, 2) + max(4, 9)", 11 },
		{ "max(1 if 0 else 8, min(9, 7))", 8 },
		{ "d_ratio(6, 4)", 1.5 },
		{ "d_ratio(6, 0)", 0 },
		{ "6 / 0", NAN },
		{ "6 % 0", NAN },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct arena arena = { 0 };
		struct text with_events = { .arena = &arena };

		for (const char *c = cases[i].text; *c; c++)
			text_add(&with_events, "%s%c", *c >= '0' && *c <= '9' ? "e" : "", *c);
		check_value(cases[i].text, cases[i].value);
		check_value(text_get(&with_events), cases[i].value);
		arena_free(&arena);
	}
}

static void numbers_and_queries(void **state)
{
	(void)state;
	check_value("1e3 + .5 + 2. + 25e-2", 1002.75);
	check_value("7.9 % 2.9", 1);
	check_value("#yes + 2 * #no + 4 * has_event(yes) + 8 * strcmp_cpuid_str(other)", 5);
}

static void what_uses_an_uncounted_event_is_nan(void **state)
{
	(void)state;
	for (const char *const *text = WORDS("lost + 1", "0 * lost", "max(lost, 1)", "min(1, lost)",
					     "d_ratio(1, lost)", "lost > 1", "1 if lost else 2");
	     *text; text++)
		check_value(*text, NAN);
	check_value("e3 if e1 else lost", 3);
}

static void check_events(const char *text, const char *expected)
{
	struct arena arena = { 0 };
	struct program program = { .arena = &arena };
	struct text names = { .arena = &arena };
	struct diag diag = { 0 };
	size_t result;

	assert_ok(compile(&program, text, &result, &diag), &diag);
	for (size_t i = 0; i < program.ops.n; i++)
		if (program.ops.v[i].live && program.ops.v[i].event)
			text_add(&names, "[%s]", program.ops.v[i].event);
	assert_string_equal(text_get(&names), expected);
	arena_free(&arena);
}

static void names_escapes_and_dead_branches(void **state)
{
	(void)state;
	check_events("cpu@event\\=0x3c\\,umask\\=1@k / A.B:u", "[cpu/event=0x3c,umask=1/k][A.B:u]");
	check_events("topdown\\-fe\\-bound-slots", "[topdown-fe-bound][slots]");
	check_events("4k_alias + iffy + source_count(box)", "[4k_alias][iffy][box]");
	check_events("a if #yes else b", "[a]");
	check_events("a if #no & c else b", "[b]");
	check_events("a if c else b", "[a][c][b]");
}

static void check_refused(const char *text, const char *message)
{
	struct arena arena = { 0 };
	struct program program = { .arena = &arena };
	struct diag diag = { 0 };
	size_t result;

	assert_int_equal(compile(&program, text, &result, &diag), -EINVAL);
	assert_contains(diag.text, message);
	arena_free(&arena);
}

static void mistakes_are_named_with_their_places(void **state)
{
	(void)state;
	check_refused("", "m:1:1: expected a number");
	check_refused("1 +", "m:1:4: expected a number");
	check_refused("(1 + 2", "m:1:7: expected ')'");
	check_refused("1 2", "m:1:3: expected an operator");
	check_refused("1 if 2", "expected 'else'");
	check_refused("min(1)", "expected ','");
	check_refused("sqrt(4)", "unknown function 'sqrt'");
	check_refused("1 + #maybe", "unknown literal '#maybe'");
}

static void depth_and_length_are_limited(void **state)
{
	struct arena arena = { 0 };
	struct text deep = { .arena = &arena }, wide = { .arena = &arena };

	(void)state;
	for (int i = 0; i < MAX_EXPR_OPS; i++) {
		text_add(&deep, "(");
		text_add(&wide, "a+");
	}
	check_refused(text_get(&deep), "nested deeper than the limit");
	check_refused(text_get(&wide), "longer than the limit");
	arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(operators_bind_as_in_perf),
		cmocka_unit_test(numbers_and_queries),
		cmocka_unit_test(what_uses_an_uncounted_event_is_nan),
		cmocka_unit_test(names_escapes_and_dead_branches),
		cmocka_unit_test(mistakes_are_named_with_their_places),
		cmocka_unit_test(depth_and_length_are_limited),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
