/* What Cython has no words for. */
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

#define prefetch(address) __builtin_prefetch(address)
#define popcount(word) __builtin_popcount(word)

/* The tables are read at random, so with small pages nearly every read would miss the TLB. */
static inline void prefer_huge_pages(void *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
    enum { PAGE = 4096, HUGE_PAGE = 2 << 20 };
    size_t into_page = (uintptr_t)memory % PAGE;
    if (bytes >= 2 * HUGE_PAGE) madvise((char *)memory - into_page, bytes + into_page, MADV_HUGEPAGE);
#endif
}
