// CRC-32 of rows of bytes, four at a time, through tables that each block builds in shared memory.
extern "C" __global__ void table_checksum(const uint4 *rows, unsigned *sums, int length, int n) {
    __shared__ unsigned tables[4][256];
    unsigned entry = threadIdx.x;
    for (auto &table : tables) {
        for (int bit = 0; bit < 8; bit++)
            entry = entry & 1 ? entry >> 1 ^ 0xedb88320 : entry >> 1;
        table[threadIdx.x] = entry;
    }
    __syncthreads();
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n)
        return;
    union {
        unsigned word;
        unsigned char bytes[4];
    } sum = {~0u};
    for (int i = 0; i < length; i++) {
        uint4 chunk = rows[size_t(i) * n + row];
        const unsigned words[] = {chunk.x, chunk.y, chunk.z, chunk.w};
        for (unsigned word : words) {
            sum.word ^= word;
            sum.word = tables[3][sum.bytes[0]] ^ tables[2][sum.bytes[1]] ^ tables[1][sum.bytes[2]] ^
                       tables[0][sum.bytes[3]];
        }
    }
    sums[row] = ~sum.word;
}
