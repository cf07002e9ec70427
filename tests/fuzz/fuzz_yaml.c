/* YAML itself: what was read is written, and must read back the same. */
#include "core/base/node.h"
#include "core/base/yaml.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static void check_same(const struct node *a, const struct node *b)
{
	REQUIRE(b && a->kind == b->kind && strcmp(a->text, b->text) == 0);
	REQUIRE(node_count(a) == node_count(b));
	b = b->first;
	FOR_EACH_CHILD(child, a) {
		REQUIRE(!child->key || strcmp(child->key, b->key) == 0);
		check_same(child, b);
		b = b->next;
	}
}

static int write_and_read(void *comment, struct arena *arena, const struct node *document,
			  struct diag *diag)
{
	for (enum yaml_layout layout = YAML_BLOCK; layout <= YAML_FLOW; layout++) {
		struct yaml *root = yaml_new_list(arena, layout);
		struct node *again;

		yaml_add_comment(root, *(const char **)comment);
		yaml_add_copy(root, NULL, document, layout);
		const char *text = yaml_text(root);

		/* The list around it can take it past a limit. */
		if (node_parse(arena, "written", text, strlen(text), &again, diag))
			REQUIRE(strstr(diag->text, "the limit of"));
		else
			check_same(document, again->first->first);
	}
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = { 0 };
	struct diag diag = { 0 };
	const char *comment = fuzz_text(&arena, data, size);

	if (node_parse_each("input", size ? (const char *)data : "", size, write_and_read, &comment,
			    &diag))
		REQUIRE(diag.text[0]);
	arena_free(&arena);
	return 0;
}
