/* The words of LLVM's text that are told apart by look-up. Those that can stand in one place only
 * are matched there, and are not here. */
#ifndef READ_TEXT_KEYWORDS_H
#define READ_TEXT_KEYWORDS_H

#include "read/text/bytes.h"
#include "support/arena.h"

/* What a keyword is, and so what its value means. */
typedef enum WordClass {
    WORD_UNKNOWN,
    WORD_ENTITY,             /* begins something at the top level: an EntityWord */
    WORD_TYPE,               /* an LlvmType */
    WORD_OPCODE,             /* an LlvmOpcode */
    WORD_TAIL,               /* comes before `call` */
    WORD_EXCEPTION,          /* an ExceptionWord */
    WORD_UNSUPPORTED_OPCODE, /* nonzero if it is a terminator */
    WORD_FLAG,               /* LLVM_FLAG_* */
    WORD_ORDERING,           /* an LlvmOrdering */
    WORD_ATTRIBUTE,          /* an AttributeKind */
    WORD_CONVENTION,         /* its number, if it makes a kernel */
    WORD_LINKAGE,            /* an LlvmLinkage */
    WORD_ODR_LINKAGE,        /* likewise */
    WORD_GLOBAL_FLAG,        /* LLVM_GLOBAL_* */
    WORD_BOOLEAN,            /* 0 or 1 */
    WORD_FILLER,             /* an LlvmConstantKind */
    WORD_UNSUPPORTED_CONSTANT,
} WordClass;

typedef enum EntityWord {
    ENTITY_DEFINE,
    ENTITY_DECLARE,
    ENTITY_ATTRIBUTES,
    ENTITY_TARGET,
    ENTITY_SOURCE_NAME,
    ENTITY_MODULE_ASSEMBLY,
    ENTITY_IGNORED,
} EntityWord;

typedef enum ExceptionWord {
    EXCEPTION_INVOKE,
    EXCEPTION_LANDING_PAD,
    EXCEPTION_RESUME
} ExceptionWord;

typedef struct Keyword {
    char name[37];
    uint8_t class; /* WordClass */
    uint16_t value;
} Keyword;

/* The first is of the class WORD_UNKNOWN. */
extern const Keyword KEYWORDS[];

/* Indices of KEYWORDS, hashed by a word's first eight bytes. */
typedef struct KeywordTable {
    uint16_t slots[1024];
} KeywordTable;

const KeywordTable *keyword_table_make(Arena *arena);

static inline uint32_t keyword_slot(uint64_t head) {
    return (uint32_t)((head * 0x9E3779B97F4A7C15U) >> 54);
}

/* Eight bytes must be readable at `word`. */
static inline const Keyword *keyword_find(const KeywordTable *table, const char *word,
                                          uint32_t length) {
    uint64_t head = load_head(word, length);
    for (uint32_t slot = keyword_slot(head);; slot++) {
        uint32_t index = table->slots[slot % COUNT_OF(table->slots)];
        const Keyword *keyword = &KEYWORDS[index];
        if (load_u64(keyword->name) == head &&
            (length < 8 || (length < sizeof keyword->name && keyword->name[length] == '\0' &&
                            memcmp(keyword->name, word, length) == 0)))
            return keyword;
        if (index == 0)
            return keyword;
    }
}

#endif
