/* An allocator that counts, and fails on demand. The linker sends a test's calls of malloc, calloc,
 * realloc and free to it. */
#ifndef TESTS_API_ALLOCATOR_H
#define TESTS_API_ALLOCATOR_H

extern long live_blocks;
extern long allocations_left;           /* before one fails; negative for no limit */
extern void (*before_allocation)(void); /* may be null */

#endif
