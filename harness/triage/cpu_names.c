#include "harness/triage/cpu_names.h"

#include "harness/triage/lines.h"

/*
 * How the words after a brand start: '#' is a digit, '?' any character but a blank, and '*' any
 * letters and then perhaps a blank. The first that matches decides.
 */
struct model_name {
	const char *pattern, *machine;
};

static const struct model_name core[] = {
	{ "10##g", "intel-icelake-client" },
	{ "10##ng", "intel-icelake-client" },
	{ "109##x", "intel-cascadelake" },
	{ "10###", "intel-kabylake" },
	{ "11##g", "intel-tigerlake" },
	{ "11###h", "intel-tigerlake" },
	{ "11###", "intel-rocketlake" },
	{ "12##", "intel-alderlake" },
	{ "13##", "intel-raptorlake" },
	{ "14###", "intel-raptorlake" },
	{ "n3##", "intel-gracemont" },
	{ "48#0k", NULL },
	{ "49#0k", NULL },
	{ "49#0x", NULL },
	{ "4###", "intel-haswell" },
	{ "58##k", "intel-haswell-x" },
	{ "59##k", "intel-haswell-x" },
	{ "59##x", "intel-haswell-x" },
	{ "5###", "intel-broadwell" },
	{ "68##k", "intel-broadwell-x" },
	{ "69##k", "intel-broadwell-x" },
	{ "69##x", "intel-broadwell-x" },
	{ "6###", "intel-skylake" },
	{ "78##x", "intel-skylake-x" },
	{ "79##x", "intel-skylake-x" },
	{ "98##x", "intel-skylake-x" },
	{ "99##x", "intel-skylake-x" },
	{ "7###", "intel-kabylake" },
	{ "8###", "intel-kabylake" },
	{ "9###", "intel-kabylake" },
	{ "6y##", "intel-skylake" },
	{ "7y##", "intel-kabylake" },
	{ "###", NULL },
	{ 0 },
};

static const struct model_name core_ultra[] = {
	{ "# 1##", "intel-meteorlake" },
	{ "# 2##v", "intel-lunarlake" },
	{ "# 2##u", "intel-meteorlake" },
	{ "# 2##", "intel-arrowlake" },
	{ "# ###", NULL },
	{ 0 },
};

static const struct model_name other_intel[] = {
	{ "# 1##u", "intel-raptorlake" },
	{ "# 2#0h", "intel-raptorlake" },
	{ "# n3##", "intel-gracemont" },
	{ "n1#0 ", "intel-gracemont" },
	{ "n2#0 ", "intel-gracemont" },
	{ "n9# ", "intel-gracemont" },
	{ "2 duo", NULL },
	{ "2 quad", NULL },
	{ 0 },
};

/* The second digit is the generation. */
static const struct model_name xeon_scalable[] = {
	{ "#1##", "intel-skylake-x" },
	{ "#2##", "intel-cascadelake" },
	{ "#3##h", "intel-cascadelake" },
	{ "#3##", "intel-icelake" },
	{ "#4##", "intel-sapphirerapids" },
	{ "#5##", "intel-emeraldrapids" },
	{ 0 },
};

static const struct model_name xeon[] = {
	{ "63##p", "intel-raptorlake" },
	{ "6###p", "intel-graniterapids" },
	{ "6###e", "intel-sierraforest" },
	{ "max 94##", "intel-sapphirerapids" },
	{ "d 15##", "intel-broadwell-x" },
	{ "d 16##", "intel-broadwell-x" },
	{ "d 21##", "intel-skylake-x" },
	{ "d #7##", "intel-icelake" },
	{ "e 21##", "intel-kabylake" },
	{ "e 22##", "intel-kabylake" },
	{ "e 23##", "intel-rocketlake" },
	{ "e 24##", "intel-raptorlake" },
	{ "w 10###", "intel-kabylake" },
	{ "w 11###", "intel-tigerlake" },
	{ "w 12##", "intel-kabylake" },
	{ "w 13##", "intel-rocketlake" },
	{ "w #1##", "intel-skylake-x" },
	{ "w #2##", "intel-cascadelake" },
	{ "w 33##", "intel-icelake" },
	{ "w# ####", "intel-sapphirerapids" },
	{ "x####", NULL },
	{ "e####", NULL },
	{ "l####", NULL },
	{ "phi", NULL },
	{ 0 },
};

static const struct model_name xeon_e3[] = {
	{ "####*v3", "intel-haswell" },
	{ "####*v4", "intel-broadwell" },
	{ "####*v5", "intel-skylake" },
	{ "####*v6", "intel-kabylake" },
	{ "####", NULL },
	{ 0 },
};

static const struct model_name xeon_e5[] = {
	{ "####*v3", "intel-haswell-x" },
	{ "####*v4", "intel-broadwell-x" },
	{ "####*v2", NULL },
	{ "####", NULL },
	{ 0 },
};

/* The last digit is the generation; the parts made for clouds have letters among theirs. */
static const struct model_name epyc[] = {
	{ "3##1", "amd-zen1" }, { "7??1", "amd-zen1" },
	{ "7??2", "amd-zen2" }, { "7??3", "amd-zen3" },
	{ "9v33", "amd-zen4" }, { "#??4", "amd-zen4" },
	{ "#??5", "amd-zen5" }, { 0 },
};

/* A series of laptop parts mixes generations. */
static const struct model_name ryzen[] = {
	{ "# 1###", "amd-zen1" },  { "# 2###", "amd-zen1" },  { "# 3###u", "amd-zen1" },
	{ "# 3###h", "amd-zen1" }, { "# 3###g", "amd-zen1" }, { "# 3###", "amd-zen2" },
	{ "# 4###", "amd-zen2" },  { "# 5300u", "amd-zen2" }, { "# 5500u", "amd-zen2" },
	{ "# 5700u", "amd-zen2" }, { "# 5###", "amd-zen3" },  { "# 6###", "amd-zen3" },
	{ "# 7#2#", "amd-zen2" },  { "# 7#3#", "amd-zen3" },  { "# 7###", "amd-zen4" },
	{ "# 8###", "amd-zen4" },  { "# 9###", "amd-zen5" },  { "z1", "amd-zen4" },
	{ "ai #", "amd-zen5" },	   { "ai max", "amd-zen5" },  { 0 },
};

static const struct model_name threadripper[] = {
	{ "19##", "amd-zen1" },
	{ "29##", "amd-zen1" },
	{ "39##", "amd-zen2" },
	{ "59##", "amd-zen3" },
	{ "79##", "amd-zen4" },
	{ "99##", "amd-zen5" },
	{ 0 },
};

/* arm-neoverse-n1 is the emulator's, which a report does not mean. */
static const struct model_name neoverse[] = {
	{ "n1 ", "arm-neoverse-n1-server" },
	{ "n2 ", "arm-neoverse-n2" },
	{ "v1 ", "arm-neoverse-v1" },
	{ "v2 ", "arm-neoverse-v2" },
	{ "?# ", NULL },
	{ 0 },
};

static const struct model_name uncovered[] = {
	{ "gold", NULL },
	{ "silver", NULL },
	{ "?##", NULL },
	{ 0 },
};

static const struct {
	const char *words;
	const struct model_name *models;
} brands[] = {
	{ " i3 i5 i7 i9 m3 m5 m7 ", core },
	{ " ultra ", core_ultra },
	{ " intel core ", other_intel },
	{ " bronze silver gold platinum ", xeon_scalable },
	{ " xeon ", xeon },
	{ " xeon ", xeon_scalable },
	{ " e3 ", xeon_e3 },
	{ " e5 e7 ", xeon_e5 },
	{ " epyc ", epyc },
	{ " ryzen ", ryzen },
	{ " threadripper ", threadripper },
	{ " neoverse ", neoverse },
	{ " pentium celeron cortex opteron ", uncovered },
};

/* Returns how many words the pattern reaches into, or 0. */
static size_t match(const char *pattern, const char *const *words, size_t count)
{
	const char *c = words[0];
	size_t word = 0;

	for (; *pattern; pattern++) {
		if (*pattern == '*')
			while (*c >= 'a' && *c != pattern[1])
				c++;
		if (*pattern == ' ' && (*c || !pattern[1]))
			return *c ? 0 : word + 1;
		if (*pattern == ' ' || (*pattern == '*' && !*c)) {
			if (++word == count)
				return 0;
			c = words[word];
		} else if (*pattern != '*') {
			if (!*c ||
			    (*pattern == '#' ? !is_digit(*c) : *pattern != '?' && *pattern != *c))
				return 0;
			c++;
		}
	}
	return word + 1;
}

size_t cpu_model_at(const char *const *words, size_t count, const char **machine)
{
	for (size_t i = 0; count > 1 && i < COUNT_OF(brands); i++) {
		if (!word_among(words[0], strlen(words[0]), brands[i].words))
			continue;
		for (const struct model_name *model = brands[i].models; model->pattern; model++) {
			const size_t length = match(model->pattern, words + 1, count - 1);

			*machine = model->machine;
			if (length)
				return 1 + length;
		}
	}
	return 0;
}
