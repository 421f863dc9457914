/* Tensor cores. A matrix is spread over a warp's registers as PTX's manual says for mma, and wmma's
 * fragments, which PTX leaves open, are laid out in the same way. */
#include "sim/isa/formats.h"
#include "sim/isa/opcodes.h"

#include <math.h>

enum { MOST_SIDE = 32, MOST_DEPTH = 256, MOST_ELEMENTS = 4096, QUAD = 4, TILE = 8 };

typedef enum Role { ROLE_A, ROLE_B, ROLE_C } Role;

/* One of an instruction's matrices. B is held transposed, so that a row of it has k elements. */
typedef struct Fragment {
    Role role;
    Type type;
    unsigned rows;
    unsigned columns;
    const Operand *registers;
    unsigned register_count;
    Word layout;
} Fragment;

typedef struct Cell {
    unsigned row;
    unsigned column;
} Cell;

static unsigned per_register(Type type) {
    return max_u32(1, 32 / type_bits[type]);
}

/* The oldest shape of halves is four products of 8 by 8, here stacked into 32 rows. */
static bool is_by_quad_pairs(const Form *form) {
    return form->m == 8 && form->k == 4 && form->types[1] == TYPE_F16;
}

static Cell cell_by_quad_pairs(const Fragment *fragment, unsigned lane, unsigned index) {
    unsigned first = lane / QUAD % QUAD * TILE + lane / 16 * QUAD;
    if (fragment->role == ROLE_C && fragment->type == TYPE_F32)
        return (Cell){first + (lane & 1) + (index & 2), (index & 5) + (lane & 2)};
    bool is_across = fragment->role != ROLE_C &&
                     fragment->layout == (fragment->role == ROLE_A ? WORD_COL : WORD_ROW);
    return is_across ? (Cell){first + index, lane % QUAD} : (Cell){first + lane % QUAD, index};
}

/* A quad of lanes holds a stretch of one row. A fragment with registers to spare repeats itself. */
static Cell cell_of(const Form *form, const Fragment *fragment, unsigned lane, unsigned index) {
    if (is_by_quad_pairs(form))
        return cell_by_quad_pairs(fragment, lane, index);
    unsigned run = fragment->role == ROLE_C ? 2 : per_register(fragment->type);
    unsigned downward = fragment->rows / TILE;
    unsigned rightward = fragment->columns / (QUAD * run);
    unsigned tile = index / run % (downward * rightward);
    Cell at = fragment->role == ROLE_B ? (Cell){tile / rightward, tile % rightward}
                                       : (Cell){tile % downward, tile / downward};
    return (Cell){at.row * TILE + lane / QUAD,
                  (at.column * QUAD + lane % QUAD) * run + index % run};
}

static unsigned element_count(const Fragment *fragment) {
    return fragment->register_count * per_register(fragment->type);
}

static Fragment fragment_at(const Thread *thread, unsigned argument, Role role, Type type) {
    const Instruction *instruction = thread->instruction;
    const Form *form = instruction->form;
    unsigned depth = form->k / (role == ROLE_A && has(form, WORD_SPARSE) ? 2 : 1);
    Fragment fragment = {
        .role = role,
        .type = type,
        .rows = is_by_quad_pairs(form) ? LANES
                : role == ROLE_B       ? form->n
                                       : form->m,
        .columns = role == ROLE_C ? form->n : depth,
        .registers = instruction->operands + instruction->starts[argument],
        .register_count = argument_length(instruction, argument),
        .layout = form->layouts[role == ROLE_B && form->layouts[1]],
    };
    unsigned size = fragment.rows * fragment.columns;
    if (!type || type_bits[type] > 64 || type != type_element(type) || !is_power_of_two(size) ||
        fragment.rows < TILE || fragment.rows > MOST_SIDE ||
        fragment.columns < QUAD * (role == ROLE_C           ? 2
                                   : is_by_quad_pairs(form) ? 1
                                                            : per_register(type)) ||
        fragment.columns > MOST_DEPTH || size > MOST_ELEMENTS ||
        element_count(&fragment) * LANES < size ||
        (is_by_quad_pairs(form) && element_count(&fragment) * LANES != size))
        fault(thread, CUDA_ERROR_ILLEGAL_INSTRUCTION,
              "the shape, the types and the registers do not agree");
    if (thread->frame->warp->live != ALL_LANES)
        fault(thread, CUDA_ERROR_ILLEGAL_INSTRUCTION,
              "a matrix instruction needs all 32 threads of the warp");
    return fragment;
}

/* `matrix` has the bits of each element, by rows. */
static void gather(const Thread *thread, const Fragment *fragment, uint64_t *matrix) {
    unsigned bits = type_bits[fragment->type];
    unsigned each = per_register(fragment->type);
    memset(matrix, 0, sizeof *matrix * fragment->rows * fragment->columns);
    for (unsigned index = 0; index < fragment->rows * fragment->columns / LANES; index++) {
        for (unsigned lane = 0; lane < LANES; lane++) {
            Cell cell = cell_of(thread->instruction->form, fragment, lane, index);
            uint64_t word = read_lane(thread->frame, fragment->registers[index / each], lane);
            matrix[cell.row * fragment->columns + cell.column] =
                word >> index % each * bits & low_mask(bits);
        }
    }
}

static void scatter(const Thread *thread, const Fragment *fragment, const uint64_t *matrix) {
    unsigned bits = type_bits[fragment->type];
    unsigned each = per_register(fragment->type);
    for (unsigned index = 0; index < fragment->register_count; index++) {
        for (unsigned lane = 0; lane < LANES; lane++) {
            uint64_t word = 0;
            for (unsigned part = 0; part < each; part++) {
                Cell cell = cell_of(thread->instruction->form, fragment, lane, index * each + part);
                word |= (matrix[cell.row * fragment->columns + cell.column] & low_mask(bits))
                        << part * bits % 32;
            }
            write_lane(thread->frame, fragment->registers[index], lane, word);
        }
    }
}

/* Moves a matrix between memory and `matrix`, a line of memory at a time. */
static void transfer(Thread thread, const Fragment *fragment, uint64_t *matrix, Access access) {
    const Instruction *instruction = thread.instruction;
    bool is_by_rows = (fragment->layout == WORD_ROW) != (fragment->role == ROLE_B);
    unsigned length = is_by_rows ? fragment->columns : fragment->rows;
    unsigned bits = type_bits[fragment->type];
    uint64_t stride =
        instruction->argument_count > 2 ? get(&thread, instruction->starts[2]) : length;
    uint64_t address = address_at(&thread, instruction->result_count);
    for (unsigned line = 0; line < fragment->rows * fragment->columns / length;
         line++, address += stride * bits / 8) {
        Target target = locate(&thread, instruction->form->spaces[0], address, length * bits / 8,
                               max_u32(bits / 8, 4), access);
        if (access == ACCESS_READ)
            observe_read(&thread, target, length * bits / 8);
        for (unsigned i = 0; i < length; i++) {
            uint64_t *element =
                &matrix[is_by_rows ? line * length + i : i * fragment->columns + line];
            Target bytes = target_after(target, i * bits / 8);
            if (access == ACCESS_READ) {
                *element = 0;
                memcpy(element, bytes.bytes, max_u32(bits / 8, 1));
                *element >>= i * bits % 8;
            } else {
                observe_write(&thread, bytes, element, bits / 8, 0);
                memcpy(bytes.bytes, element, bits / 8);
            }
        }
    }
    order_lanes(thread.frame->warp, ALL_LANES);
}

static void load_fragment(Frame *frame, const Instruction *instruction, Mask lanes) {
    const Form *form = instruction->form;
    Thread thread = {frame, instruction, first_lane(lanes)};
    Fragment fragment = fragment_at(&thread, 0,
                                    has(form, WORD_A)   ? ROLE_A
                                    : has(form, WORD_B) ? ROLE_B
                                                        : ROLE_C,
                                    form->types[0]);
    uint64_t matrix[MOST_ELEMENTS];
    transfer(thread, &fragment, matrix, ACCESS_READ);
    scatter(&thread, &fragment, matrix);
}

static void store_fragment(Frame *frame, const Instruction *instruction, Mask lanes) {
    Thread thread = {frame, instruction, first_lane(lanes)};
    Fragment fragment = fragment_at(&thread, 1, ROLE_C, instruction->form->types[0]);
    uint64_t matrix[MOST_ELEMENTS];
    gather(&thread, &fragment, matrix);
    transfer(thread, &fragment, matrix, ACCESS_WRITE);
}

/* The column that an element of a sparse A stands for. Each four units of a row, of 8 or 16 bits,
 * keep two, and four bits of the metadata say which. */
static unsigned dense_column(const Thread *thread, const Fragment *a, Cell cell) {
    const Instruction *instruction = thread->instruction;
    unsigned bits = type_bits[a->type];
    unsigned unit = bits > 8 ? 16 : 8;
    unsigned kept = cell.column * bits / unit;
    unsigned group = kept / 2;
    unsigned half = cell.row / TILE;
    unsigned selector = (unsigned)get(thread, instruction->starts[5]);
    unsigned holder = unit == 16 ? selector * (a->columns * bits / 128) + group / 4
                                 : 2 * selector + half + group / 8 * 2;
    unsigned field = unit == 16 ? group % 4 + 4 * half : group % 8;
    uint64_t metadata = read_lane(thread->frame, instruction->operands[instruction->starts[4]],
                                  cell.row % TILE * QUAD + holder % QUAD);
    unsigned chosen = metadata >> (4 * field + 2 * (kept % 2)) & 3;
    return ((4 * group + chosen) * unit + cell.column * bits % unit) / bits;
}

/* The indexes of two elements that are multiplied. */
typedef struct Pair {
    unsigned left;
    unsigned right;
} Pair;

/* A row of A and a column of B. */
typedef struct Products {
    Type type;
    const uint64_t *left;
    const uint64_t *right;
    unsigned count;
    Pair pairs[MOST_DEPTH];
} Products;

static bool is_float_byte(Type type) {
    return type == TYPE_E4M3 || type == TYPE_E5M2;
}

/* Hopper widens floats of 8 bits, first the lower half of each register and then the upper. */
static void pair_up(const Thread *thread, const Fragment *a, unsigned row, Products *products) {
    unsigned half = a->columns / 2;
    for (unsigned i = 0; i < a->columns; i++) {
        unsigned column = is_float_byte(a->type) ? i % half / 2 * 4 + i / half * 2 + i % 2 : i;
        bool is_sparse = has(thread->instruction->form, WORD_SPARSE);
        products->pairs[i] =
            (Pair){column, is_sparse ? dense_column(thread, a, (Cell){row, column}) : column};
    }
}

static uint64_t dot_integers(const Form *form, const Products *products, uint64_t addend) {
    int64_t sum = (int32_t)addend;
    for (const Pair *pair = products->pairs; pair < products->pairs + products->count; pair++) {
        int64_t a = (int64_t)type_extend(form->types[1], products->left[pair->left]);
        int64_t b = (int64_t)type_extend(form->types[2], products->right[pair->right]);
        sum += form->operation == WORD_XOR ? a ^ b : a * b;
    }
    return has(form, WORD_SATFINITE) ? saturate(TYPE_S32, sum) : (uint64_t)sum;
}

/* The power of two of a value's leading bit, as its format stores it; zero for zero. */
static double scale_of(double value, double least) {

    double scale = double_of(bits_of_double(value) & (uint64_t)0x7FF << 52);
    return scale == 0 || scale > least ? scale : least;
}

/* Hopper adds up a batch of exact products and the running sum at once. Each is first cut off 25
 * bits below the largest, and so is a result of f32, at its own last bit. */
static double add_batch(const Products *products, const Pair *pairs, unsigned count, Type output,
                        double sum) {
    double terms[MOST_DEPTH];
    double least = least_normal(is_float_byte(products->type) ? TYPE_F16 : products->type);
    double largest = scale_of(sum, least_normal(output));
    double plain = sum;
    for (unsigned i = 0; i < count; i++) {
        double a = double_of(products->left[pairs[i].left]);
        double b = double_of(products->right[pairs[i].right]);
        double scale = scale_of(a, least) * scale_of(b, least);
        largest = scale > largest ? scale : largest;
        plain += terms[i] = a * b;
    }
    if (!isfinite(plain) || largest == 0)
        return plain;
    double step = fmax(largest, 0x1p-133) * 0x1p-25;
    double steps = 1 / step;
    int64_t total = (int64_t)(sum * steps);
    for (unsigned i = 0; i < count; i++)
        total += (int64_t)(terms[i] * steps);
    sum = (double)total * step;
    return decode(
        output,
        encode(output, sum, output == TYPE_F32 && fabs(sum) < 0x1p128 ? ROUND_ZERO : ROUND_EVEN));
}

/* The elements have been made doubles. What Hopper's tensor cores lack, ptxas makes from products
 * that start at zero, and an ordinary addition. */
static uint64_t dot_floats(const Form *form, const Products *products, double addend) {
    Type input = products->type;
    Type output = form->types[0];
    bool adds_last = is_by_quad_pairs(form) || is_float_byte(input);
    double sum = adds_last ? 0 : addend;
    if (input == TYPE_F64 || is_by_quad_pairs(form)) {
        for (unsigned i = 0; i < products->count; i++) {
            sum = fuse_doubles(form->rounding, double_of(products->left[i]),
                               double_of(products->right[i]), sum);
            sum = input == TYPE_F64 ? sum : (float)sum;
        }
    } else {
        bool takes_two = is_float_byte(input) || (input == TYPE_TF32 && form->n == 16);
        unsigned batch = products->count / (takes_two ? 2 : 1);
        for (unsigned i = 0; i < products->count; i += batch)
            sum = add_batch(products, products->pairs + i, batch, output, sum);
    }
    return encode(output, clamp_result(form, adds_last ? (float)(sum + addend) : sum), ROUND_EVEN);
}

static void gather_values(const Thread *thread, const Fragment *fragment, uint64_t *matrix) {
    gather(thread, fragment, matrix);
    for (unsigned i = 0; i < fragment->rows * fragment->columns && type_is_float(fragment->type);
         i++)
        matrix[i] = bits_of_double(decode(fragment->type, matrix[i]));
}

static void multiply(Frame *frame, const Instruction *instruction, Mask lanes) {
    const Form *form = instruction->form;
    Thread thread = {frame, instruction, first_lane(lanes)};
    /* A product of halves by wmma names the types of D and C alone. */
    bool names_all = form->types[2];
    Fragment d = fragment_at(&thread, 0, ROLE_C, form->types[0]);
    Fragment a = fragment_at(&thread, 1, ROLE_A, names_all ? form->types[1] : TYPE_F16);
    Fragment b = fragment_at(&thread, 2, ROLE_B, names_all ? form->types[2] : TYPE_F16);
    Fragment c = fragment_at(&thread, 3, ROLE_C, form->types[names_all ? 3 : 1]);
    if (type_is_float(a.type) != type_is_float(d.type) || type_bits[a.type] != type_bits[b.type] ||
        (!type_is_float(a.type) && type_bits[a.type] > 8))
        fault(&thread, CUDA_ERROR_ILLEGAL_INSTRUCTION, "the types do not agree");
    uint64_t left[MOST_ELEMENTS];
    uint64_t right[MOST_ELEMENTS];
    uint64_t sums[MOST_SIDE * MOST_SIDE];
    gather_values(&thread, &a, left);
    gather_values(&thread, &b, right);
    gather_values(&thread, &c, sums);
    Products products = {.type = a.type, .count = a.columns};
    for (unsigned row = 0; row < d.rows; row++) {
        pair_up(&thread, &a, row, &products);
        products.left = &left[row * a.columns];
        for (unsigned column = 0; column < d.columns; column++) {
            products.right =
                &right[(column + (is_by_quad_pairs(form) ? row / TILE * TILE : 0)) * b.columns];
            uint64_t *sum = &sums[row * d.columns + column];
            *sum = type_is_float(d.type) ? dot_floats(form, &products, double_of(*sum))
                                         : dot_integers(form, &products, *sum);
        }
    }
    scatter(&thread, &d, sums);
}

/* Up to four tiles of 8 by 8 elements of 16 bits. Lane i gives the address of row i. */
typedef uint16_t Tiles[LANES][TILE];

static uint16_t *tile_element(Tiles tiles, bool is_transposed, unsigned tile, unsigned lane,
                              unsigned part) {
    unsigned row = lane / QUAD;
    unsigned column = lane % QUAD * 2 + part;
    return is_transposed ? &tiles[tile * TILE + column][row] : &tiles[tile * TILE + row][column];
}

static void read_tile(const Frame *frame, Operand source, Tiles tiles, unsigned tile,
                      bool is_transposed) {
    for (unsigned lane = 0; lane < LANES; lane++)
        for (unsigned part = 0; part < 2; part++)
            *tile_element(tiles, is_transposed, tile, lane, part) =
                (uint16_t)(read_lane(frame, source, lane) >> 16 * part);
}

static void write_tile(const Frame *frame, Operand result, Tiles tiles, unsigned tile,
                       bool is_transposed) {
    for (unsigned lane = 0; lane < LANES; lane++)
        write_lane(frame, result, lane,
                   *tile_element(tiles, is_transposed, tile, lane, 0) |
                       (uint32_t)*tile_element(tiles, is_transposed, tile, lane, 1) << 16);
}

static void load_tiles(Frame *frame, const Instruction *instruction, Mask lanes) {
    unsigned count = min_u32(instruction->result_count, LANES / TILE);
    Tiles tiles = {0};
    FOR_EACH_LANE(lane, lanes & (Mask)low_mask(count * TILE)) {
        Thread thread = {frame, instruction, lane};
        read_memory(&thread, instruction->form->spaces[0],
                    address_at(&thread, instruction->result_count), tiles[lane],
                    sizeof tiles[lane]);
    }
    for (unsigned tile = 0; tile < count; tile++)
        write_tile(frame, instruction->operands[tile], tiles, tile,
                   has(instruction->form, WORD_TRANS));
    order_lanes(frame->warp, lanes);
}

static void store_tiles(Frame *frame, const Instruction *instruction, Mask lanes) {
    unsigned count = min_u32(argument_length(instruction, 1), LANES / TILE);
    Tiles tiles;
    for (unsigned tile = 0; tile < count; tile++)
        read_tile(frame, instruction->operands[1 + tile], tiles, tile,
                  has(instruction->form, WORD_TRANS));
    FOR_EACH_LANE(lane, lanes & (Mask)low_mask(count * TILE)) {
        Thread thread = {frame, instruction, lane};
        write_memory(&thread, instruction->form->spaces[0], address_at(&thread, 0), tiles[lane],
                     sizeof tiles[lane]);
    }
    order_lanes(frame->warp, lanes);
}

static void transpose_tile(Frame *frame, const Instruction *instruction, Mask lanes) {
    (void)lanes;
    Tiles tiles;
    read_tile(frame, instruction->operands[1], tiles, 0, false);
    write_tile(frame, instruction->operands[0], tiles, 0, true);
}

#define ACCUMULATORS (ONLY(F16) | ONLY(F32) | ONLY(F64) | ONLY(S32))
#define ELEMENTS                                                                                   \
    (ACCUMULATORS | ONLY(BF16) | ONLY(TF32) | ONLY(S8) | ONLY(U8) | ONLY(S4) | ONLY(U4) | ONLY(B1))

const Opcode matrix_opcodes[] = {
    {"wmma.load", 0, ELEMENTS, "Lm?u", .run = load_fragment, .flow = FLOW_COLLECTIVE},
    {"wmma.store", 0, ACCUMULATORS, "ml?u", .run = store_fragment, .flow = FLOW_COLLECTIVE},
    {"wmma.mma", 0, ACCUMULATORS, "Llll", .run = multiply, .flow = FLOW_COLLECTIVE},
    {"mma", WORD_SPARSE, ACCUMULATORS, "Lllluu", .run = multiply, .flow = FLOW_COLLECTIVE},
    {"mma", 0, ACCUMULATORS, "Llll", .run = multiply, .flow = FLOW_COLLECTIVE},
    {"ldmatrix", 0, ONLY(B16), "Lm", .run = load_tiles, .flow = FLOW_COLLECTIVE},
    {"stmatrix", 0, ONLY(B16), "ml", .run = store_tiles, .flow = FLOW_COLLECTIVE},
    {"movmatrix", 0, ONLY(B16), "Uu", .run = transpose_tile, .flow = FLOW_COLLECTIVE},
    {0},
};
