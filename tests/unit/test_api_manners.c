/* libpmusim leaves alone what its caller owns, and does not depend on it. */
#include "pmusim/pmusim.h"
#include "tests/support/support.h"

#include <dlfcn.h>
#include <locale.h>
#include <perfmon/pfmlib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int try_open(const char *events, const char *setting, struct pmusim_count *last)
{
	const struct pmusim_options options = { .size = sizeof(options),
						.machine = "amd-zen2",
						.settings =
							WORDS("descriptors_hard=100", setting) };
	struct pmusim_counters *counters;

	TRY(pmusim_counters_open(&counters, events, &options));
	pmusim_counters_start(counters);
	pmusim_counters_spin(counters, 1000);
	pmusim_counters_read(counters);
	*last = (struct pmusim_count){ .size = sizeof(*last) };
	const int err = pmusim_counters_get(counters, pmusim_counters_size(counters) - 1, last);

	pmusim_counters_close(counters);
	return err;
}

static void *symbol(void *library, const char *name, void *function)
{
	void *address = dlsym(library, name);

	return memcpy(function, &address, sizeof(address));
}

/* The caller's copy knows only Skylake, before and after ours has encoded for Zen 2. */
static void the_callers_libpfm_and_environment_stay_its_own(void **state)
{
	void *library = dlopen("libpfm.so.4", RTLD_LAZY);
	__typeof__(pfm_initialize) *initialize;
	__typeof__(pfm_find_event) *find;
	struct pmusim_count count = { 0 };

	(void)state;
	if (!library) {
		skip();
		return;
	}
	symbol(library, "pfm_initialize", &initialize);
	symbol(library, "pfm_find_event", &find);
	setenv("LIBPFM_FORCE_PMU", "skl", 1);
	assert_int_equal(initialize(), PFM_SUCCESS);
	char **const environment = environ;

	assert_int_equal(try_open("RETIRED_UOPS", NULL, &count), 0);
	assert_int_equal(count.status, PMUSIM_COUNTED);
	assert_ptr_equal(environ, environment);
	assert_null(getenv("LIBPFM_ENCODE_INACTIVE"));
	assert_true(find("skl::INST_RETIRED") >= 0);
	assert_int_equal(find("amd64_fam17h_zen2::RETIRED_UOPS"), PFM_ERR_NOTFOUND);
}

static void the_descriptor_limit_is_not_raised(void **state)
{
	struct pmusim_count count = { 0 };

	(void)state;
	assert_int_equal(try_open("cs,cs,cs,cs,cs,cs,cs,cs,cs", "descriptors=8", &count), 0);
	assert_int_equal(count.error, EMFILE);
}

/* In Turkish, the small letter of I is not i. */
static void the_locale_changes_nothing(void **state)
{
	struct pmusim_count count = { 0 };

	(void)state;
	if (!setlocale(LC_ALL, "tr_TR.UTF-8"))
		skip();
	assert_int_equal(try_open("INSTRUCTIONS,retired_instructions", "call_cost=1.5us", &count),
			 0);
	assert_string_equal(localeconv()->decimal_point, ",");
	setlocale(LC_ALL, "C");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_callers_libpfm_and_environment_stay_its_own),
		cmocka_unit_test(the_descriptor_limit_is_not_raised),
		cmocka_unit_test(the_locale_changes_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
