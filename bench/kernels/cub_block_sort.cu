// CUB's block primitives: a transposed load, a radix sort of pairs, a scan and a store.
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

constexpr int THREADS = 128, ITEMS = 8;
using Load = cub::BlockLoad<unsigned, THREADS, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
using Sort = cub::BlockRadixSort<unsigned, THREADS, ITEMS, int>;
using Scan = cub::BlockScan<int, THREADS>;
using Store = cub::BlockStore<int, THREADS, ITEMS, cub::BLOCK_STORE_WARP_TRANSPOSE>;

extern "C" __global__ void __launch_bounds__(THREADS) cub_block_sort(const unsigned *in, int *out) {
    __shared__ union {
        Load::TempStorage load;
        Sort::TempStorage sort;
        Scan::TempStorage scan;
        Store::TempStorage store;
    } storage;
    unsigned keys[ITEMS];
    int places[ITEMS];
    int first = blockIdx.x * THREADS * ITEMS;
    Load(storage.load).Load(in + first, keys);
    for (int i = 0; i < ITEMS; i++)
        places[i] = threadIdx.x * ITEMS + i;
    __syncthreads();
    Sort(storage.sort).Sort(keys, places);
    __syncthreads();
    Scan(storage.scan).InclusiveSum(places, places);
    __syncthreads();
    Store(storage.store).Store(out + first, places);
}
