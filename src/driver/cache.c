#include "driver/cache.h"

#include "driver/files.h"
#include "driver/messages.h"
#include "toolkit/locations.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static const uint64_t DEFAULT_LIMIT = (uint64_t)2 << 30;

enum { LOCK_MILLISECONDS = 30000, POLL_MILLISECONDS = 5 };

typedef struct Entry {
    const char *path;
    uint64_t size;
    struct timespec used;
} Entry;

typedef struct Inventory {
    ARRAY(Entry) entries;
    uint64_t size;
} Inventory;

const char *hash_bytes(Arena *arena, String bytes) {
    XXH128_hash_t hash = XXH3_128bits(bytes.data, bytes.length);
    return arena_format(arena, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

const char *hash_words(Arena *arena, Words words) {
    return hash_bytes(arena, pack_words(arena, words));
}

const char *cache_folder(Arena *arena) {
    const char *folder = setting("LLPTX_CACHE_DIR");
    const char *base = setting("XDG_CACHE_HOME");
    if (folder)
        return folder[0] == '/' ? folder
                                : arena_format(arena, "%s/%s", real_path(arena, "."), folder);
    if (base && base[0] == '/')
        return arena_format(arena, "%s/llptx", base);
    return setting("HOME") ? arena_format(arena, "%s/.cache/llptx", setting("HOME")) : NULL;
}

uint64_t cache_limit(void) {
    static const char units[] = "KMG";
    const char *text = setting("LLPTX_CACHE_SIZE");
    if (!text)
        return DEFAULT_LIMIT;
    char *end;
    uint64_t number = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (!isdigit((unsigned char)text[0]) || (unit ? end[1] || number > UINT32_MAX : *end))
        die(EXIT_USAGE, "LLPTX_CACHE_SIZE must be a size such as 500M or 2G, not '%s'", text);
    return unit ? number << 10 * (unit - units + 1) : number;
}

/* The files have a folder to themselves, since the cache's own may be one that holds others. */
const char *cache_path(Arena *arena, const char *key, const char *suffix) {
    const char *folder = cache_folder(arena);
    return folder ? arena_format(arena, "%s/llptx-entries/%s%s", folder, key, suffix) : NULL;
}

static void make_folders_for(Arena *arena, const char *path) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(arena_format(arena, "%.*s", (int)(slash - path), path), 0777);
}

/* Also counts what a killed writer has left. */
static Inventory take_inventory(Arena *arena) {
    Inventory inventory = {0};
    const char *folder = cache_path(arena, "", "");
    Words paths = folder ? find_all_below(arena, folder, "[0-9a-f]*.*") : (Words){0};
    if (folder)
        add_words(arena, &paths, find_all_below(arena, folder, ".llptx-*"));
    for (uint32_t i = 0; i < paths.count; i++) {
        struct stat status;
        if (lstat(paths.items[i], &status) != 0)
            continue;
        ARRAY_PUSH(arena, &inventory.entries,
                   (Entry){paths.items[i], (uint64_t)status.st_size, status.st_atim});
        inventory.size += (uint64_t)status.st_size;
    }
    return inventory;
}

uint64_t cache_size(Arena *arena) {
    return take_inventory(arena).size;
}

void cache_touch(const char *path) {
    utimensat(AT_FDCWD, path, (struct timespec[]){{0, UTIME_NOW}, {0, UTIME_OMIT}}, 0);
}

/* Each key has a byte of one file. */
int cache_lock(Arena *arena, const char *key) {
    const char *path = cache_path(arena, "lock", "");
    if (!path)
        return -1;
    make_folders_for(arena, path);
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    struct flock range = {
        .l_type = F_WRLCK, .l_start = XXH3_64bits(key, strlen(key)) >> 33, .l_len = 1};
    for (int waited = 0; lock >= 0 && waited < LOCK_MILLISECONDS; waited += POLL_MILLISECONDS) {
        if (fcntl(lock, F_OFD_SETLK, &range) == 0 || errno != EAGAIN) /* or there are no locks */
            return lock;
        poll(NULL, 0, POLL_MILLISECONDS);
    }
    cache_unlock(lock);
    return -1;
}

void cache_unlock(int lock) {
    if (lock >= 0)
        close(lock);
}

static int compare_oldest_first(const void *left, const void *right) {
    struct timespec first = ((const Entry *)left)->used;
    struct timespec second = ((const Entry *)right)->used;
    if (first.tv_sec != second.tv_sec)
        return first.tv_sec < second.tv_sec ? -1 : 1;
    return (first.tv_nsec > second.tv_nsec) - (first.tv_nsec < second.tv_nsec);
}

bool cache_store(Arena *arena, const char *path, String contents) {
    uint64_t limit = cache_limit();
    if (!path || contents.length > limit)
        return false;
    int lock = cache_lock(arena, "room");
    if (lock < 0)
        return false;
    unlink(path);
    Inventory inventory = take_inventory(arena);
    if (inventory.entries.count)
        qsort(inventory.entries.items, inventory.entries.count, sizeof(Entry),
              compare_oldest_first);
    for (uint32_t i = 0; i < inventory.entries.count && inventory.size + contents.length > limit;
         i++) {
        unlink(inventory.entries.items[i].path);
        inventory.size -= inventory.entries.items[i].size;
    }
    bool is_stored = try_write_file(arena, path, contents, false);
    cache_unlock(lock);
    return is_stored;
}

/* The newline shows that the file is whole. */
Words cache_recall(Arena *arena, Words facts) {
    const char *path = cache_path(arena, hash_words(arena, facts), ".answer");
    String text = path ? try_read_file(arena, path) : (String){0};
    if (!text.length || text.data[text.length - 1] != '\n')
        return (Words){0};
    cache_touch(path);
    return split_words(arena, text, " \n");
}

Words cache_remember(Arena *arena, Words facts, Words answer) {
    const char *text = arena_format(arena, "%s\n", join_words(arena, answer, " "));
    if (answer.count)
        cache_store(arena, cache_path(arena, hash_words(arena, facts), ".answer"), string_of(text));
    return answer;
}
