/* The ring buffer of a sampling event. */
#include "host/state.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Within the 512 KiB that any user may lock. */
enum { DATA_BYTES = 256 << 10 };

static size_t mapping_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE) + DATA_BYTES;
}

static struct ring *find(const struct host *host, int fd)
{
	for (size_t i = 0; i < host->rings.n; i++)
		if (fd < 0 ? !host->rings.v[i].page
			   : host->rings.v[i].page && host->rings.v[i].fd == fd)
			return &host->rings.v[i];
	return NULL;
}

/* An event that cannot be mapped, such as an inherited one, still counts; it only has no samples.
 */
int ring_map(struct host *host, int fd)
{
	if (!find(host, -1))
		PUSH(&host->arena, host->rings, (struct ring){ 0 });
	void *page = mmap(NULL, mapping_size(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	struct ring *slot = find(host, -1);

	if (page != MAP_FAILED && slot)
		*slot = (struct ring){ fd, page };
	return 0;
}

void ring_unmap(struct host *host, int fd)
{
	struct ring *ring = fd < 0 ? NULL : find(host, fd);

	if (ring) {
		munmap(ring->page, mapping_size());
		ring->page = NULL;
	}
}

static void copy_out(const struct perf_event_mmap_page *page, uint64_t position, void *to,
		     size_t size)
{
	const char *data = (const char *)page + mapping_size() - DATA_BYTES;
	const size_t offset = position % DATA_BYTES, first = MIN(size, DATA_BYTES - offset);

	memcpy(to, data + offset, first);
	memcpy((char *)to + first, data, size - first);
}

int ring_take(struct backend *self, int handle, void *buffer, size_t size)
{
	const struct ring *ring = handle < 0 ? NULL : find((struct host *)self, handle);

	if (!ring)
		return -EINVAL;
	const uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE),
		       tail = ring->page->data_tail;
	size_t used = 0;

	while (tail + used < head) {
		struct perf_event_header header;

		copy_out(ring->page, tail + used, &header, sizeof(header));
		if (header.size < sizeof(header) || header.size > head - tail - used)
			return -EBADMSG;
		if (header.size > size - used && !used)
			return -ENOSPC;
		if (header.size > size - used)
			break;
		copy_out(ring->page, tail + used, (char *)buffer + used, header.size);
		used += header.size;
	}
	__atomic_store_n(&ring->page->data_tail, tail + used, __ATOMIC_RELEASE);
	return (int)used;
}
