#include "read/nvvm/signature.h"

enum { ANY_ADDRESS_SPACE = UINT8_MAX, WARP_SIZE = 32 };

static const FormalType formal_types[] = {
    {"f32", FORM_IMMEDIATE, TYPE_F32, .llvm = LLVM_FLOAT},
    {"u32", FORM_IMMEDIATE, TYPE_I32, .llvm = LLVM_I32},
    {"f64", FORM_IMMEDIATE, TYPE_F64, .llvm = LLVM_DOUBLE},
    {"b32", FORM_REGISTER, TYPE_I32, .llvm = LLVM_I32},
    {"s32", FORM_IMMEDIATE, TYPE_I32, .llvm = LLVM_I32},
    {"pred", FORM_REGISTER, TYPE_I1, .llvm = LLVM_I1},
    {"b64", FORM_REGISTER, TYPE_I64, .llvm = LLVM_I64},
    {"u64", FORM_IMMEDIATE, TYPE_I64, .llvm = LLVM_I64},
    {"s64", FORM_IMMEDIATE, TYPE_I64, .llvm = LLVM_I64},
    {"b16", FORM_REGISTER, TYPE_I16, .llvm = LLVM_I16},
    {"u16", FORM_IMMEDIATE, TYPE_I16, .llvm = LLVM_I16},
    {"s16", FORM_IMMEDIATE, TYPE_I16, .llvm = LLVM_I16},
    {"f16", FORM_REGISTER, TYPE_F16, .llvm = LLVM_HALF},
    {"f16x2", FORM_REGISTER, TYPE_F16X2, 2, .llvm = LLVM_HALF},
    {"bf16", FORM_REGISTER, TYPE_BF16, .llvm = LLVM_BFLOAT, .older = LLVM_I16},
    {"bf16x2", FORM_REGISTER, TYPE_BF16X2, 2, .llvm = LLVM_BFLOAT, .older = LLVM_I32},
    {"b8x4", FORM_REGISTER, TYPE_I32, 4, .llvm = LLVM_I8},
    {"handle", FORM_HANDLE, TYPE_I64, .llvm = LLVM_I64},
    /* LLVM's type, and then the register's. */
    {"double_as_b64", FORM_REGISTER, TYPE_I64, .llvm = LLVM_DOUBLE},
    {"i16_as_f16", FORM_REGISTER, TYPE_F16, .llvm = LLVM_I16},
    {"i64_as_b32", FORM_REGISTER, TYPE_I32, .llvm = LLVM_I64},
    {"i32_as_pred", FORM_REGISTER, TYPE_I1, .llvm = LLVM_I32},
    {"*", FORM_POINTER, TYPE_I64, .llvm = 0},
    {".global*", FORM_POINTER, TYPE_I64, .llvm = 1},
    {".shared*", FORM_POINTER, TYPE_I32, .llvm = 3},
    {".shared::cta*", FORM_POINTER, TYPE_I32, .llvm = 3},
    {".const*", FORM_POINTER, TYPE_I64, .llvm = 4},
    {".local*", FORM_POINTER, TYPE_I64, .llvm = 5},
    {"tmem*", FORM_POINTER, TYPE_I32, .llvm = 6},
    {".shared::cluster*", FORM_POINTER, TYPE_I32, .llvm = 7, .older = 3},
    {".param*", FORM_POINTER, TYPE_I64, .llvm = 101},
    {"any*", FORM_POINTER, TYPE_VOID, .llvm = ANY_ADDRESS_SPACE},
    {"loadable", FORM_LOADABLE, TYPE_VOID, .llvm = LLVM_I32},
    {"metadata", FORM_METADATA, TYPE_VOID, .llvm = LLVM_METADATA},
};

void phrase_add_number(Phrase *phrase, uint64_t number) {
    char digits[20];
    uint32_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    phrase_add(phrase, (String){digits + start, sizeof digits - start});
}

uint32_t nvvm_take_number(const char **text) {
    uint32_t number = 0;
    for (; is_digit(**text); ++*text)
        number = number * 10 + (uint32_t)(**text - '0');
    return number;
}

/* Parsing ------------------------------------------------------------------------------------ */

static String take_word(const char **text) {
    String word = {*text, 0};
    for (char next; (next = **text) > ')' && next != '=' && next != '>' && next != '~'; ++*text)
        word.length++;
    return word;
}

static const FormalType *find_type(String name) {
    const FormalType *type = formal_types;
    while (type->name[name.length] || type->name[0] != name.data[0] ||
           memcmp(type->name, name.data, name.length) != 0)
        type++;
    return type;
}

/* Elements of 32 bits or more have a register each; narrower ones are packed. */
static void share_matrix(Formal *formal, uint32_t element_count, String element) {
    static const struct {
        const char *element;
        const char *held_in;
        uint32_t per_register;
    } packings[] = {
        {"f16", "f16x2", 2}, {"bf16", "b32", 2}, {"tf32", "b32", 1}, {"s8", "b32", 4},
        {"u8", "b32", 4},    {"s4", "b32", 8},   {"u4", "b32", 8},   {"b1", "b32", 32},
    };
    uint32_t count = element_count / WARP_SIZE;
    for (size_t i = 0; i < COUNT_OF(packings); i++) {
        if (string_is(element, packings[i].element)) {
            element = string_of(packings[i].held_in);
            count /= packings[i].per_register;
            break;
        }
    }
    formal->type = find_type(element);
    formal->count = (uint8_t)count;
}

static void take_range(const char **text, Formal *formal) {
    formal->is_constant = *(*text)++ == '=';
    formal->lowest = nvvm_take_number(text);
    *text += strlen("..");
    formal->highest = nvvm_take_number(text);
    formal->step = 1;
    if (**text == '/') {
        ++*text;
        formal->step = (uint8_t)nvvm_take_number(text);
    }
}

static Formal take_formal(const char **text) {
    Formal formal = {.is_vector = **text == '<', .count = 1};
    *text += formal.is_vector;
    formal.is_list = is_digit(**text);
    uint32_t count = formal.is_list ? nvvm_take_number(text) : 1;
    if (formal.is_list && *(*text)++ == 'x') {
        count *= nvvm_take_number(text);
        *text += strlen(":");
        share_matrix(&formal, count, take_word(text));
    } else {
        formal.type = find_type(take_word(text));
        formal.count = (uint8_t)count;
    }
    *text += formal.is_vector;
    formal.value_count = formal.is_vector ? 1 : formal.count;
    if (formal.type->form >= FORM_LOADABLE)
        formal.count = 0;
    if (**text == '=' || **text == '~')
        take_range(text, &formal);
    return formal;
}

/* Reads formals up to `end`, and returns how many. */
static uint32_t take_formals(const char **text, char end, Formal *formals) {
    uint32_t count = 0;
    uint8_t registers = 0;
    uint8_t values = 0;
    while (**text != end) {
        Formal formal = take_formal(text);
        formal.first = registers;
        formal.first_value = values;
        registers += formal.count;
        values += formal.value_count;
        formals[count++] = formal;
        *text += **text == ' ';
    }
    ++*text;
    return count;
}

Prototype nvvm_parse_signature(const char *signature, Formal *formals) {
    uint32_t results = take_formals(&signature, '(', formals);
    uint32_t parameters = take_formals(&signature, ')', formals + results);
    return (Prototype){formals, results, results + parameters, *signature == '+'};
}

/* Checking ----------------------------------------------------------------------------------- */

static uint32_t lanes_of(const Formal *formal) {
    return formal->is_vector && formal->count > 1 ? formal->count : formal->type->lanes;
}

static bool is_loadable(const LlvmContext *llvm, LlvmType type) {
    const LlvmTypeInfo *info = llvm_type(llvm, type);
    LlvmType scalar = info->kind == LLVM_TYPE_VECTOR ? info->element : type;
    return (scalar >= LLVM_I8 && scalar <= LLVM_DOUBLE) || info->scalar_kind == LLVM_TYPE_POINTER;
}

static bool value_fits(const Formal *formal, const LlvmContext *llvm, LlvmType type) {
    const FormalType *wanted = formal->type;
    const LlvmTypeInfo *info = llvm_type(llvm, type);
    if (wanted->form == FORM_LOADABLE)
        return is_loadable(llvm, type);
    if (wanted->form == FORM_POINTER)
        return info->kind == LLVM_TYPE_POINTER &&
               (wanted->llvm == ANY_ADDRESS_SPACE || info->address_space == wanted->llvm ||
                (wanted->older && info->address_space == wanted->older));
    if (type == wanted->older)
        return true;
    uint32_t lanes = lanes_of(formal);
    if (!lanes)
        return type == wanted->llvm;
    /* PTX takes a 128-bit integer as a vector of two halves. */
    if (info->kind == LLVM_TYPE_INTEGER)
        return wanted->llvm == LLVM_I64 && info->bits == 64 * lanes;
    return info->kind == LLVM_TYPE_VECTOR && info->count == lanes && info->element == wanted->llvm;
}

static bool values_fit(const Formal *formals, uint32_t formal_count, const LlvmContext *llvm,
                       const LlvmType *types, uint64_t type_count) {
    uint32_t next = 0;
    for (const Formal *formal = formals; formal < formals + formal_count; formal++) {
        for (uint32_t i = 0; i < formal->value_count; i++, next++) {
            if (next == type_count || !value_fits(formal, llvm, types[next]))
                return false;
        }
    }
    return next == type_count;
}

bool nvvm_has_option(const Prototype *prototype, uint64_t argument_count) {
    if (!prototype->may_have_option)
        return false;
    const Formal *last = &prototype->formals[prototype->count - 1];
    return argument_count > (uint64_t)last->first_value + last->value_count;
}

bool nvvm_prototype_fits(const Prototype *prototype, const LlvmContext *llvm, LlvmType function) {
    const LlvmTypeInfo *info = llvm_type(llvm, function);
    if (info->kind != LLVM_TYPE_FUNCTION || info->is_variadic)
        return false;
    const LlvmTypeInfo *result = llvm_type(llvm, info->result);
    bool has_members = result->kind == LLVM_TYPE_STRUCT && result->count > 1;
    uint32_t results = prototype->result_count;
    bool has_option = nvvm_has_option(prototype, info->count) &&
                      llvm_type(llvm, info->members[info->count - 1])->kind == LLVM_TYPE_INTEGER;
    return values_fit(prototype->formals, results, llvm,
                      has_members ? result->members : &info->result,
                      has_members ? result->count : info->result != LLVM_VOID) &&
           values_fit(prototype->formals + results, prototype->count - results, llvm, info->members,
                      info->count - has_option);
}

/* Spelling ----------------------------------------------------------------------------------- */

static void spell_value(Phrase *phrase, const Formal *formal, const LlvmContext *llvm) {
    const FormalType *type = formal->type;
    if (type->form == FORM_POINTER) {
        phrase_add(phrase, STRING("ptr"));
        if (type->llvm && type->llvm != ANY_ADDRESS_SPACE) {
            phrase_add(phrase, STRING(" addrspace("));
            phrase_add_number(phrase, type->llvm);
            phrase_add(phrase, STRING(")"));
        }
        return;
    }
    uint32_t lanes = lanes_of(formal);
    if (lanes) {
        phrase_add(phrase, STRING("<"));
        phrase_add_number(phrase, lanes);
        phrase_add(phrase, STRING(" x "));
    }
    phrase_add(phrase, string_of(llvm_type_name(&llvm->types, type->llvm)));
    if (lanes)
        phrase_add(phrase, STRING(">"));
}

static void spell_values(Phrase *phrase, const Formal *formals, uint32_t count,
                         const LlvmContext *llvm) {
    for (const Formal *formal = formals; formal < formals + count; formal++) {
        for (uint32_t i = 0; i < formal->value_count; i++) {
            if (formal->first_value + i)
                phrase_add(phrase, STRING(", "));
            spell_value(phrase, formal, llvm);
        }
    }
}

void nvvm_spell_prototype(Phrase *phrase, const Prototype *prototype, const LlvmContext *llvm) {
    uint32_t results = prototype->result_count;
    bool has_members = results > 1 || (results && prototype->formals->value_count > 1);
    if (has_members || !results)
        phrase_add(phrase, results ? STRING("{ ") : STRING("void"));
    spell_values(phrase, prototype->formals, results, llvm);
    phrase_add(phrase, has_members ? STRING(" } (") : STRING(" ("));
    spell_values(phrase, prototype->formals + results, prototype->count - results, llvm);
    phrase_add(phrase, STRING(")"));
}
