/* Circular doubly linked lists whose links live inside their elements. */
#ifndef PMUSIM_SIM_LIST_H
#define PMUSIM_SIM_LIST_H

#include <stdbool.h>
#include <stddef.h>

struct link {
	struct link *prev, *next;
};

#define OWNER(link, type, member) ((type *)(void *)((char *)(link)-offsetof(type, member)))

/* The body may remove the current element. */
#define FOR_EACH(type, item, head, member) \
	for (type *item = OWNER((head)->next, type, member), \
		  *item##_next = OWNER((item)->member.next, type, member); \
	     &(item)->member != (head); \
	     (item) = item##_next, item##_next = OWNER((item)->member.next, type, member))

static inline void link_init(struct link *link)
{
	link->prev = link->next = link;
}

static inline bool list_is_empty(const struct link *head)
{
	return head->next == head;
}

static inline void list_append(struct link *head, struct link *link)
{
	*link = (struct link){ head->prev, head };
	head->prev->next = link;
	head->prev = link;
}

/* Does nothing to a link that is in no list. */
static inline void link_remove(struct link *link)
{
	link->prev->next = link->next;
	link->next->prev = link->prev;
	link_init(link);
}

#endif
