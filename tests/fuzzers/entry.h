/* What libFuzzer calls with each input. A target aborts if a promise is broken. */
#ifndef TESTS_FUZZERS_ENTRY_H
#define TESTS_FUZZERS_ENTRY_H

#include <stddef.h>
#include <stdint.h>

/* NOLINTNEXTLINE(readability-identifier-naming) */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
