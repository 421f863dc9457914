#include "driver/file_system.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <sys/stat.h>
#include <windows.h>

enum { LARGEST_WRITE = 1 << 30 };

const char FOLDER_SEPARATORS[] = "/\\:";

/* Bitcode must come in, and PTX go out, with no line ends changed. */
__attribute__((constructor)) static void use_binary_mode(void) {
    _fmode = _O_BINARY;
    _setmode(STDIN_FILENO, _O_BINARY);
    _setmode(STDOUT_FILENO, _O_BINARY);
}

const char *map_file(int descriptor, size_t size) {
    HANDLE file = (HANDLE)_get_osfhandle(descriptor);
    HANDLE mapping = CreateFileMappingA(file, NULL, PAGE_READONLY, 0, 0, NULL);
    errno = ENODEV;
    if (!mapping)
        return NULL;
    const char *view = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size);
    CloseHandle(mapping);
    return view;
}

bool write_all(int descriptor, const char *data, size_t size) {
    for (const char *end = data + size; data < end;) {
        int count = write(descriptor, data, (unsigned)min(end - data, LARGEST_WRITE));
        if (count < 0)
            return false;
        data += count;
    }
    return true;
}

/* False unless the path names a file on a disk. */
static bool identify(const char *path, BY_HANDLE_FILE_INFORMATION *identity) {
    bool is_stream = is_standard_stream(path);
    HANDLE file = is_stream ? GetStdHandle(STD_INPUT_HANDLE)
                            : CreateFileA(path, 0, 0, NULL, OPEN_EXISTING, 0, NULL);
    bool is_known =
        GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, identity);
    if (!is_stream)
        CloseHandle(file);
    return is_known;
}

bool would_overwrite(const char *output, const char *input) {
    BY_HANDLE_FILE_INFORMATION written;
    BY_HANDLE_FILE_INFORMATION source;
    return !is_standard_stream(output) && identify(output, &written) && identify(input, &source) &&
           written.dwVolumeSerialNumber == source.dwVolumeSerialNumber &&
           written.nFileIndexHigh == source.nFileIndexHigh &&
           written.nFileIndexLow == source.nFileIndexLow;
}

static bool write_and_close(int descriptor, String contents) {
    bool done = write_all(descriptor, contents.data, contents.length);
    return close(descriptor) == 0 && done;
}

static bool replace_file(Arena *arena, const char *path, String contents) {
    char *temporary = sibling(arena, path, ".llptx-XXXXXX");
    int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return false;
    int error = !write_and_close(descriptor, contents)                    ? errno
                : MoveFileExA(temporary, path, MOVEFILE_REPLACE_EXISTING) ? 0
                                                                          : EACCES;
    if (error)
        unlink(temporary);
    errno = error;
    return !error;
}

bool try_write_file(Arena *arena, const char *path, String contents, bool is_program) {
    (void)is_program;
    if (is_standard_stream(path))
        return write_all(STDOUT_FILENO, contents.data, contents.length);
    int descriptor = open(path, O_WRONLY);
    if (descriptor < 0)
        return errno == ENOENT && replace_file(arena, path, contents);
    if (GetFileType((HANDLE)_get_osfhandle(descriptor)) != FILE_TYPE_DISK)
        return write_and_close(descriptor, contents);
    close(descriptor);
    return replace_file(arena, path, contents);
}
