// Levenshtein's distance between pairs of short strings, with one row of the table in registers.
constexpr int LENGTH = 24;

extern "C" __global__ void edit_distance(const char *patterns, const char *texts, int text_length,
                                         short *distances, int n) {
    int pair = blockIdx.x * blockDim.x + threadIdx.x;
    if (pair >= n)
        return;
    char pattern[LENGTH];
    short row[LENGTH + 1];
    row[0] = 0;
    for (int i = 0; i < LENGTH; i++) {
        pattern[i] = patterns[i * n + pair];
        row[i + 1] = i + 1;
    }
    for (int j = 0; j < text_length; j++) {
        char letter = texts[j * n + pair];
        short diagonal = row[0]++;
        for (int i = 1; i <= LENGTH; i++) {
            short replaced = diagonal + (pattern[i - 1] != letter);
            diagonal = row[i];
            row[i] = min(min(row[i - 1], row[i]) + 1, replaced);
        }
    }
    distances[pair] = row[LENGTH];
}
