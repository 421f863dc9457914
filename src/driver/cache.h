/* A bounded folder of files that are slow to make. Any number of builds may use it at once, and any
 * may be killed. Nothing here fails: a cache that cannot be read or written only finds nothing. */
#ifndef DRIVER_CACHE_H
#define DRIVER_CACHE_H

#include "toolkit/words.h"

/* 32 hexadecimal digits that stand for the bytes, or the words. */
const char *hash_bytes(Arena *arena, String bytes);
const char *hash_words(Arena *arena, Words words);

/* From LLPTX_CACHE_DIR or the XDG rules. It need not exist. Null if there is no home. */
const char *cache_folder(Arena *arena);

/* The most bytes that it may hold, from LLPTX_CACHE_SIZE. A bad value ends the program. */
uint64_t cache_limit(void);

/* The bytes that it holds. */
uint64_t cache_size(Arena *arena);

/* Where the file for a key is or would be. Null if there is no cache. */
const char *cache_path(Arena *arena, const char *key, const char *suffix);

/* Marks a file as just used, so that others are dropped before it. */
void cache_touch(const char *path);

/* Waits until no other process holds the key. It is held until cache_unlock or the process's end.
 * Negative if the cache cannot be written, or if the wait is so long that the other may be stopped.
 */
int cache_lock(Arena *arena, const char *key);
void cache_unlock(int lock);

/* Makes room, and puts the file in place in one step. Returns whether it could. */
bool cache_store(Arena *arena, const char *path, String contents);

/* Keep a short answer, of plain names, that follows from `facts`. cache_recall finds none if it is
 * not there, and cache_remember returns what it is given. */
Words cache_recall(Arena *arena, Words facts);
Words cache_remember(Arena *arena, Words facts, Words answer);

#endif
