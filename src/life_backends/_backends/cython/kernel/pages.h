/* A request for huge pages. With small pages, scattered reads in a large allocation would nearly
 * all miss the TLB. */
#ifndef LIFE_PAGES_H
#define LIFE_PAGES_H

#include <stddef.h>
#include <stdint.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

enum { PAGE = 4096, HUGE_PAGE = 2 << 20 };

/* Advise the system to back a large allocation with huge pages. Does nothing outside Linux. */
static inline void prefer_huge_pages(void *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
    size_t into_page = (uintptr_t)memory % PAGE;
    if (bytes >= 2 * HUGE_PAGE)
        madvise((char *)memory - into_page, bytes + into_page, MADV_HUGEPAGE);
#else
    (void)memory, (void)bytes;
#endif
}

#endif
