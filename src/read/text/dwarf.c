/* The names that debug metadata gives to numbers: DWARF's, and LLVM's own flags. */
#include "read/text/parser.h"

typedef struct NamedNumber {
    char name[32];
    uint32_t number;
} NamedNumber;

static const NamedNumber TAGS[] = {
    {"array_type", 0x1},
    {"class_type", 0x2},
    {"enumeration_type", 0x4},
    {"formal_parameter", 0x5},
    {"imported_declaration", 0x8},
    {"label", 0xa},
    {"lexical_block", 0xb},
    {"member", 0xd},
    {"pointer_type", 0xf},
    {"reference_type", 0x10},
    {"compile_unit", 0x11},
    {"string_type", 0x12},
    {"structure_type", 0x13},
    {"subroutine_type", 0x15},
    {"typedef", 0x16},
    {"union_type", 0x17},
    {"variant", 0x19},
    {"inheritance", 0x1c},
    {"ptr_to_member_type", 0x1f},
    {"set_type", 0x20},
    {"subrange_type", 0x21},
    {"base_type", 0x24},
    {"const_type", 0x26},
    {"enumerator", 0x28},
    {"friend", 0x2a},
    {"subprogram", 0x2e},
    {"template_type_parameter", 0x2f},
    {"template_value_parameter", 0x30},
    {"variant_part", 0x33},
    {"variable", 0x34},
    {"volatile_type", 0x35},
    {"restrict_type", 0x37},
    {"namespace", 0x39},
    {"imported_module", 0x3a},
    {"unspecified_type", 0x3b},
    {"rvalue_reference_type", 0x42},
    {"template_alias", 0x43},
    {"atomic_type", 0x47},
    {"immutable_type", 0x4b},
    {"GNU_template_template_param", 0x4106},
    {"GNU_template_parameter_pack", 0x4107},
};

static const NamedNumber ENCODINGS[] = {
    {"address", 0x1},        {"boolean", 0x2},        {"complex_float", 0x3},
    {"float", 0x4},          {"signed", 0x5},         {"signed_char", 0x6},
    {"unsigned", 0x7},       {"unsigned_char", 0x8},  {"imaginary_float", 0x9},
    {"packed_decimal", 0xa}, {"numeric_string", 0xb}, {"edited", 0xc},
    {"signed_fixed", 0xd},   {"unsigned_fixed", 0xe}, {"decimal_float", 0xf},
    {"UTF", 0x10},           {"UCS", 0x11},           {"ASCII", 0x12},
};

static const NamedNumber OPERATIONS[] = {
    {"addr", 0x3},
    {"deref", 0x6},
    {"constu", 0x10},
    {"consts", 0x11},
    {"dup", 0x12},
    {"drop", 0x13},
    {"over", 0x14},
    {"swap", 0x16},
    {"rot", 0x17},
    {"xderef", 0x18},
    {"abs", 0x19},
    {"and", 0x1a},
    {"div", 0x1b},
    {"minus", 0x1c},
    {"mod", 0x1d},
    {"mul", 0x1e},
    {"neg", 0x1f},
    {"not", 0x20},
    {"or", 0x21},
    {"plus", 0x22},
    {"plus_uconst", 0x23},
    {"shl", 0x24},
    {"shr", 0x25},
    {"shra", 0x26},
    {"xor", 0x27},
    {"eq", 0x29},
    {"ge", 0x2a},
    {"gt", 0x2b},
    {"le", 0x2c},
    {"lt", 0x2d},
    {"ne", 0x2e},
    {"lit0", 0x30},
    {"deref_size", 0x94},
    {"xderef_size", 0x95},
    {"push_object_address", 0x97},
    {"stack_value", 0x9f},
    {"LLVM_fragment", 0x1000},
    {"LLVM_convert", 0x1001},
    {"LLVM_tag_offset", 0x1002},
    {"LLVM_entry_value", 0x1003},
    {"LLVM_implicit_pointer", 0x1004},
    {"LLVM_arg", 0x1005},
    {"LLVM_extract_bits_sext", 0x1006},
    {"LLVM_extract_bits_zext", 0x1007},
};

static const NamedNumber LANGUAGES[] = {
    {"C89", 0x1},
    {"C", 0x2},
    {"Ada83", 0x3},
    {"C_plus_plus", 0x4},
    {"Fortran77", 0x7},
    {"Fortran90", 0x8},
    {"C99", 0xc},
    {"Ada95", 0xd},
    {"Fortran95", 0xe},
    {"D", 0x13},
    {"Python", 0x14},
    {"OpenCL", 0x15},
    {"Go", 0x16},
    {"C_plus_plus_03", 0x19},
    {"C_plus_plus_11", 0x1a},
    {"Rust", 0x1c},
    {"C11", 0x1d},
    {"Swift", 0x1e},
    {"Julia", 0x1f},
    {"C_plus_plus_14", 0x21},
    {"Fortran03", 0x22},
    {"Fortran08", 0x23},
    {"Zig", 0x27},
    {"C_plus_plus_17", 0x2a},
    {"C_plus_plus_20", 0x2b},
    {"C17", 0x2c},
    {"Fortran18", 0x2d},
    {"Ada2005", 0x2e},
    {"Ada2012", 0x2f},
    {"HIP", 0x30},
    {"Mojo", 0x33},
    {"OpenCL_CPP", 0x37},
};

static const NamedNumber FLAGS[] = {
    {"Private", 0x1},
    {"Protected", 0x2},
    {"Public", 0x3},
    {"FwdDecl", 0x4},
    {"AppleBlock", 0x8},
    {"Virtual", 0x20},
    {"Artificial", 0x40},
    {"Explicit", 0x80},
    {"Prototyped", 0x100},
    {"ObjcClassComplete", 0x200},
    {"ObjectPointer", 0x400},
    {"Vector", 0x800},
    {"StaticMember", 0x1000},
    {"LValueReference", 0x2000},
    {"RValueReference", 0x4000},
    {"ExportSymbols", 0x8000},
    {"SingleInheritance", 0x10000},
    {"MultipleInheritance", 0x20000},
    {"VirtualInheritance", 0x30000},
    {"IntroducedVirtual", 0x40000},
    {"BitField", 0x80000},
    {"NoReturn", 0x100000},
    {"TypePassByValue", 0x400000},
    {"TypePassByReference", 0x800000},
    {"EnumClass", 0x1000000},
    {"Thunk", 0x2000000},
    {"NonTrivial", 0x4000000},
    {"BigEndian", 0x8000000},
    {"LittleEndian", 0x10000000},
    {"AllCallsDescribed", 0x20000000},
    {"NameIsSimplified", 0x40000000},
};

static const NamedNumber SUBPROGRAM_FLAGS[] = {{"LocalToUnit", SUBPROGRAM_LOCAL}};

static const NamedNumber EMISSION_KINDS[] = {
    {"FullDebug", 0x1},
    {"LineTablesOnly", 0x2},
    {"DebugDirectivesOnly", 0x3},
};

static const struct {
    const char *prefix;
    const NamedNumber *names;
    size_t count;
} FAMILIES[] = {
    {"DW_TAG_", TAGS, COUNT_OF(TAGS)},
    {"DW_ATE_", ENCODINGS, COUNT_OF(ENCODINGS)},
    {"DW_OP_", OPERATIONS, COUNT_OF(OPERATIONS)},
    {"DW_LANG_", LANGUAGES, COUNT_OF(LANGUAGES)},
    {"DIFlag", FLAGS, COUNT_OF(FLAGS)},
    {"DISPFlag", SUBPROGRAM_FLAGS, COUNT_OF(SUBPROGRAM_FLAGS)},
    {"", EMISSION_KINDS, COUNT_OF(EMISSION_KINDS)},
};

uint64_t dwarf_number(String name) {
    size_t family = 0;
    while (!string_consume(&name, FAMILIES[family].prefix))
        family++;
    for (size_t i = 0; i < FAMILIES[family].count; i++)
        if (string_is(name, FAMILIES[family].names[i].name))
            return FAMILIES[family].names[i].number;
    return 0;
}
