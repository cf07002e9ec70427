/* The files that show a simulated machine. They exist only in the server's memory. */
#ifndef PMUSIM_HARNESS_EXEC_FILES_TREE_H
#define PMUSIM_HARNESS_EXEC_FILES_TREE_H

#include "core/machine/machine.h"

#define PMU_FOLDER "/sys/bus/event_source/devices"
#define CPU_FOLDER "/sys/devices/system/cpu"
#define NODE_FOLDER "/sys/devices/system/node"
#define OWN_FOLDER "/dev/pmusim"
#define SHIM_PATH OWN_FOLDER "/shim.so"

extern const uint8_t shim_image[];
extern const size_t shim_image_size;

struct tree;

enum entry_kind {
	ENTRY_HOST, /* a folder of the host's, on the way to entries of ours */
	ENTRY_FOLDER,
	ENTRY_FILE,
	ENTRY_LINK,
};

struct entry {
	enum entry_kind kind;
	const char *name;
	size_t id;
	const void *bytes;
	size_t size;
	struct entry *parent, *first, *last, *next, *target;
	void (*fill)(struct tree *tree, struct entry *entry); /* makes its contents at first use */
	int number; /* for `fill` */
};

struct tree {
	struct arena arena;
	const struct machine *machine;
	VEC(struct entry *) entries; /* by id */
	struct entry root;
	struct entry spare; /* absorbs what is built after memory has run out */
};

/* Call tree_free() whatever is returned. */
int tree_build(struct tree *tree, const struct machine *machine);
void tree_free(struct tree *tree);

/* Looks up an absolute path. Sets `*out` to NULL if the path leaves the tree for the host's. */
int tree_find(struct tree *tree, const char *path, bool follow, struct entry **out);
const char *tree_path(struct arena *arena, const struct entry *entry);

/* For building. Each makes the folders on the way; a failure shows in the tree's arena. */
struct entry *tree_folder(struct tree *tree, struct entry *base, const char *path);
void tree_link(struct tree *tree, struct entry *base, const char *path, struct entry *target);
struct entry *tree_line(struct tree *tree, struct entry *base, const char *path, const char *format,
			...) PRINTF_LIKE(4, 5);

/* tree_topology.c */
void tree_add_topology(struct tree *tree);

/* tree_cpuinfo.c */
void tree_fill_cpuinfo(struct tree *tree, struct entry *entry);
bool machine_is_arm(const struct machine *machine);

#endif
