#include "check.h"

#include <algorithm>
#include <numeric>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <vector>

static std::vector<unsigned> on_host(const thrust::device_vector<unsigned> &values) {
    std::vector<unsigned> copy(values.size());
    thrust::copy(values.begin(), values.end(), copy.begin());
    return copy;
}

int main() {
    // Several tiles for each algorithm, so that blocks wait for one another.
    std::vector<unsigned> expected(20011);
    unsigned state = 1;
    for (unsigned &value : expected)
        value = state = state * 1664525 + 1013904223;
    thrust::device_vector<unsigned> values(expected.begin(), expected.end());

    EQUAL(thrust::reduce(values.begin(), values.end()),
          std::accumulate(expected.begin(), expected.end(), 0U));

    thrust::sort(values.begin(), values.end());
    std::sort(expected.begin(), expected.end());
    HOLDS(on_host(values) == expected);

    thrust::inclusive_scan(values.begin(), values.end(), values.begin());
    std::partial_sum(expected.begin(), expected.end(), expected.begin());
    HOLDS(on_host(values) == expected);
}
