#include "opencl/request.h"

#include "driver/cache.h"
#include "driver/stamps.h"
#include "toolkit/locations.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The stamps vouch for the files of one installation, so each has answers of its own. */
const char *answer_path(Arena *arena, Words request) {
    Words facts = copy_words(arena, WORDS("OpenCL program", own_path(arena, "")));
    add_words(arena, &facts, request);
    return cache_path(arena, hash_words(arena, facts), ".program");
}

String read_descriptor(Arena *arena, int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || status.st_size >= INT32_MAX)
        return (String){0};
    char *bytes = arena_allocate(arena, (size_t)status.st_size + 1);
    bytes[status.st_size] = '\0';
    bool is_whole = pread(descriptor, bytes, (size_t)status.st_size, 0) == status.st_size;
    return is_whole ? (String){bytes, (uint32_t)status.st_size} : (String){0};
}

static const char *take_word(String *packed) {
    const char *word = packed->data;
    const char *end = packed->length ? memchr(word, 0, packed->length) : NULL;
    if (!end)
        return NULL;
    *packed = (String){end + 1, packed->length - (uint32_t)(end + 1 - word)};
    return word;
}

Words unpack_words(Arena *arena, String packed) {
    Words words = {0};
    for (const char *word; (word = take_word(&packed));)
        add_word(arena, &words, word);
    return words;
}

/* The hash comes first, and shows that the rest is as it was written. */
static const char *hash_of(Arena *arena, Answer answer) {
    return hash_words(arena, WORDS(answer.text, answer.log));
}

String pack_answer(Arena *arena, Answer answer) {
    Text text = {.escape = arena->escape};
    text_string(&text, pack_words(arena, WORDS(hash_of(arena, answer), answer.text, answer.log)));
    text_string(&text, answer.stamps);
    return finish_text(arena, &text);
}

Answer recall_answer(Arena *arena, const char *path) {
    int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return (Answer){0};
    Answer answer = {.stamps = read_descriptor(arena, descriptor)};
    close(descriptor);
    const char *hash = take_word(&answer.stamps);
    answer.text = take_word(&answer.stamps);
    answer.log = take_word(&answer.stamps);
    if (!answer.log || strcmp(hash, hash_of(arena, answer)) != 0 || !stamps_hold(answer.stamps))
        return (Answer){0};
    cache_touch(path);
    return answer;
}
