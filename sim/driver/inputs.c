#define _GNU_SOURCE
#include "sim/driver/inputs.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char FATBIN_MAGIC[] = "\x50\xED\x55\xBA\x01\x00\x10";
static const char WRAPPER_MAGIC[] = "\xB1\x43\x62\x46";
enum {
    ENTRY_PTX = 1,
    PACKED_LZ4 = 0x2000,
    PACKED_ZSTD = 0x8000,
    VARIANT_SHIFT = 20, /* of two flags, for sm_90a and for sm_100f */
    VARIANT_COUNT = 4,
    LINKED_WRAPPER = 2,
    MOST_PTX_BYTES = 1 << 30
};

typedef struct FatbinHeader {
    char magic[sizeof FATBIN_MAGIC];
    uint64_t size; /* of the entries */
} FatbinHeader;

typedef struct FatbinEntry {
    uint16_t kind;
    uint16_t version;
    uint32_t header_size;
    uint64_t size;
    uint32_t packed_size;
    uint32_t unused[2];
    uint32_t architecture;
    uint32_t name[2];
    uint64_t flags;
    uint64_t reserved;
    uint64_t unpacked_size;
} FatbinEntry;

/* What a compiler registers. For code that was linked, `parts` lists what went into it. */
typedef struct FatbinWrapper {
    uint32_t magic;
    uint32_t version;
    const char *fatbin;
    const char *const *parts;
} FatbinWrapper;

CUresult log_open(Log *log, unsigned count, const CUjit_option *options, void **values) {
    REQUIRE(!count || (options && values), INVALID_VALUE);
    char *information = NULL;
    size_t information_size = 0;
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER) {
            log->text = values[i];
        } else if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) {
            log->capacity = (unsigned)(uintptr_t)values[i];
            log->length = &values[i];
            values[i] = NULL;
        } else if (options[i] == CU_JIT_INFO_LOG_BUFFER) {
            information = values[i];
        } else if (options[i] == CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES) {
            information_size = (unsigned)(uintptr_t)values[i];
            values[i] = NULL;
        } else if (options[i] == CU_JIT_WALL_TIME) {
            values[i] = NULL;
        }
    }
    if (information && information_size)
        *information = '\0';
    if (log->text && log->capacity)
        *log->text = '\0';
    return CUDA_SUCCESS;
}

CUresult log_error(const Log *log, CUresult result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (log->text && log->capacity) {
        vsnprintf(log->text, log->capacity, format, arguments);
        *log->length = (void *)(strlen(log->text) + 1);
    } else {
        fputs("llptx sim: ", stderr);
        vfprintf(stderr, format, arguments);
    }
    va_end(arguments);
    return result;
}

static CUresult make_room(Inputs *inputs, const char *name, uint64_t size) {
    if (size > MOST_PTX_BYTES - inputs->size)
        return log_error(&inputs->log, CUDA_ERROR_INVALID_IMAGE,
                         "%s: error: a program's PTX passes the limit of 1 GiB\n", name);
    inputs->size += size;
    return CUDA_SUCCESS;
}

/* Takes over `text`, which ends at its first NUL if it has one. */
static CUresult add_text(Inputs *inputs, const char *name, char *text, size_t size) {
    /* The simulator has the device runtime built in; libcudadevrt's own cannot run here. */
    static const char device_runtime[] = "__cuda_syscall_cnpv2LaunchDevice";
    if (text && memmem(text, strnlen(text, size), device_runtime, sizeof device_runtime - 1)) {
        free(text);
        return CUDA_SUCCESS;
    }
    char *name_copy = strdup(name);
    Source *sources = realloc(inputs->sources, (inputs->count + 1) * sizeof *sources);
    if (sources)
        inputs->sources = sources;
    if (!sources || !name_copy || !text) {
        free(name_copy);
        free(text);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    sources[inputs->count++] =
        (Source){string_of(name_copy), {text, (uint32_t)strnlen(text, size)}};
    return CUDA_SUCCESS;
}

/* The library is opened only when it is needed, to keep the simulator quick to load. */
static const char *unpack(const FatbinEntry *entry, const char *packed, char *text) {
    bool is_zstd = entry->flags & PACKED_ZSTD;
    void *library =
        dlopen(is_zstd ? "libzstd.so.1" : "liblz4.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return dlerror();
    union {
        void *symbol;
        size_t (*zstd)(void *to, size_t capacity, const void *from, size_t size);
        int (*lz4)(const char *from, char *to, int size, int capacity);
    } call = {dlsym(library, is_zstd ? "ZSTD_decompress" : "LZ4_decompress_safe")};
    if (!call.symbol)
        return dlerror();
    size_t size = is_zstd ? call.zstd(text, entry->unpacked_size, packed, entry->packed_size)
                          : (size_t)call.lz4(packed, text, (int)entry->packed_size,
                                             (int)entry->unpacked_size);
    dlclose(library);
    return size > entry->unpacked_size ? "it is damaged" : NULL;
}

static CUresult add_entry(Inputs *inputs, const char *name, const FatbinEntry *entry,
                          const char *contents) {
    bool is_packed = entry->flags & (PACKED_LZ4 | PACKED_ZSTD);
    TRY(make_room(inputs, name, is_packed ? entry->unpacked_size : entry->size));
    if (!is_packed)
        return add_text(inputs, name, strndup(contents, entry->size), entry->size);
    REQUIRE(entry->packed_size <= entry->size, INVALID_IMAGE);
    char *text = calloc(1, entry->unpacked_size + 1);
    const char *problem = text ? unpack(entry, contents, text) : NULL;
    if (!problem)
        return add_text(inputs, name, text, entry->unpacked_size);
    free(text);
    return log_error(&inputs->log, CUDA_ERROR_INVALID_IMAGE,
                     "%s: error: cannot unpack its PTX: %s\n", name, problem);
}

/* Orders entries by their architectures, each plain one before its variants. */
static uint64_t rank_of(const FatbinEntry *entry) {
    return (uint64_t)entry->architecture * VARIANT_COUNT +
           (entry->flags >> VARIANT_SHIFT) % VARIANT_COUNT;
}

/* The newest that the device can run is best; failing that, the oldest. */
static bool is_better(uint64_t rank, uint64_t best) {
    uint64_t too_new = ((uint64_t)ARCHITECTURE + 1) * VARIANT_COUNT;
    return !best || (best >= too_new ? rank < best : rank > best && rank < too_new);
}

/* With `*chosen` zero, chooses a rank; otherwise adds the PTX for it. */
static CUresult visit_entries(Inputs *inputs, const char *name, const char *next, size_t left,
                              uint64_t *chosen) {
    bool adds = *chosen;
    while (left) {
        FatbinEntry entry;
        REQUIRE(left >= sizeof entry, INVALID_IMAGE);
        memcpy(&entry, next, sizeof entry);
        REQUIRE(entry.header_size >= sizeof entry && entry.header_size <= left &&
                    entry.size <= left - entry.header_size,
                INVALID_IMAGE);
        if (entry.kind == ENTRY_PTX && !adds && is_better(rank_of(&entry), *chosen))
            *chosen = rank_of(&entry);
        if (entry.kind == ENTRY_PTX && adds && rank_of(&entry) == *chosen)
            TRY(add_entry(inputs, name, &entry, next + entry.header_size));
        next += entry.header_size + entry.size;
        left -= entry.header_size + entry.size;
    }
    return CUDA_SUCCESS;
}

static CUresult refuse_machine_code(const Inputs *inputs, const char *name) {
    return log_error(&inputs->log, CUDA_ERROR_NO_BINARY_FOR_GPU,
                     "%s: error: this holds no PTX, and the simulator cannot run machine code\n",
                     name);
}

/* Sets `*size` to the fatbin's own. */
static CUresult add_fatbin(Inputs *inputs, const char *name, const char *image, size_t *size) {
    FatbinHeader header;
    REQUIRE(*size >= sizeof header, INVALID_IMAGE);
    memcpy(&header, image, sizeof header);
    REQUIRE(memcmp(header.magic, FATBIN_MAGIC, sizeof header.magic) == 0 &&
                header.size <= *size - sizeof header,
            INVALID_IMAGE);
    *size = sizeof header + header.size;
    uint64_t chosen = 0;
    TRY(visit_entries(inputs, name, image + sizeof header, header.size, &chosen));
    return chosen ? visit_entries(inputs, name, image + sizeof header, header.size, &chosen)
                  : refuse_machine_code(inputs, name);
}

static CUresult add_wrapped(Inputs *inputs, const char *name, const FatbinWrapper *wrapper) {
    const char *const whole[] = {wrapper->fatbin, NULL};
    const char *const *parts =
        wrapper->version == LINKED_WRAPPER && wrapper->parts ? wrapper->parts : whole;
    for (; *parts; parts++)
        TRY(add_fatbin(inputs, name, *parts, &(size_t){UNKNOWN_SIZE}));
    return CUDA_SUCCESS;
}

/* An object file or an archive has its fatbins whole among its bytes. */
static CUresult add_embedded(Inputs *inputs, const char *name, const char *image, size_t size) {
    const char *end = image + size;
    for (; (image = memmem(image, (size_t)(end - image), FATBIN_MAGIC, sizeof FATBIN_MAGIC));
         image += size) {
        size = (size_t)(end - image);
        TRY(add_fatbin(inputs, name, image, &size));
    }
    return CUDA_SUCCESS;
}

static bool starts_with(const char *image, size_t size, const char *magic) {
    return size >= strlen(magic) && strncmp(image, magic, strlen(magic)) == 0;
}

CUresult inputs_add(Inputs *inputs, const char *name, const void *image, size_t size) {
    REQUIRE(image, INVALID_VALUE);
    if (starts_with(image, size, FATBIN_MAGIC))
        return add_fatbin(inputs, name, image, &size);
    if (size == UNKNOWN_SIZE && starts_with(image, size, WRAPPER_MAGIC))
        return add_wrapped(inputs, name, image);
    bool is_elf = starts_with(image, size, ELFMAG);
    if (is_elf && (size == UNKNOWN_SIZE || size < sizeof(Elf64_Ehdr) ||
                   ((const uint8_t *)image)[offsetof(Elf64_Ehdr, e_machine)] == EM_CUDA))
        return refuse_machine_code(inputs, name);
    if (is_elf || (size != UNKNOWN_SIZE && starts_with(image, size, "!<arch>\n")))
        return add_embedded(inputs, name, image, size);
    size = size == UNKNOWN_SIZE ? strlen(image) : strnlen(image, size);
    REQUIRE(size, INVALID_IMAGE);
    TRY(make_room(inputs, name, size));
    return add_text(inputs, name, strndup(image, size), size);
}

CUresult inputs_add_file(Inputs *inputs, const char *path) {
    REQUIRE(path, INVALID_VALUE);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    REQUIRE(file >= 0, FILE_NOT_FOUND);
    struct stat status;
    void *image = fstat(file, &status) == 0
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                      : MAP_FAILED;
    close(file);
    REQUIRE(image != MAP_FAILED, INVALID_IMAGE);
    CUresult result = inputs_add(inputs, path, image, (size_t)status.st_size);
    munmap(image, (size_t)status.st_size);
    return result;
}

CUresult inputs_parse(const Inputs *inputs, Program **program) {
    char *message = NULL;
    CUresult result = program_load(program, inputs->sources, inputs->count,
                                   driver_settings()->vector_bits, &message);
    if (message)
        log_error(&inputs->log, result, "%s", message);
    free(message);
    return result;
}

void inputs_free(Inputs *inputs) {
    for (size_t i = 0; i < inputs->count; i++) {
        free((void *)inputs->sources[i].name.data);
        free((void *)inputs->sources[i].text.data);
    }
    free(inputs->sources);
}
