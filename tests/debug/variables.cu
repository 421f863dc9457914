// Variables of many kinds. Tests find a line by the word in its comment.
#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))

enum class Colour : signed char { red = -1, green = 5 };

struct Point {
    int x;
    float y;
    char tag[3];
    unsigned low : 3;
    int high : 5;
};

struct Base {
    int id;
};

namespace geometry {
template <class T, int N> struct Box : Base {
    T items[N];
    static const int size = N;

    DEVICE T sum() const {
        T total = 0;
        for (int i = 0; i < size; i++)
            total += items[i];
        return total; // sum
    }
};

DEVICE int counter = 77;
} // namespace geometry

struct Triple {
    int values[3];
    DEVICE ~Triple() {
    }
};

typedef union {
    unsigned bits;
    float real;
} Word;

DEVICE int global = 7;
__attribute__((constant)) float table[2] = {1.5F, 2.5F};
SHARED int common[2];

static inline __attribute__((always_inline)) DEVICE int twice(int value) {
    volatile int result = value * 2;
    return result; // twice
}

DEVICE Triple count_from(int first) {
    Triple made = {{first, first + 1, first + 2}};
    common[0] = 41; // made
    return made;
}

DEVICE int callee(int x, Point point) {
    int y = twice(x) + point.x; // inlined
    return y;                   // callee
}

extern "C" __attribute__((global)) void kernel(int *out, int n) {
    SHARED int tile[3];
    int array[3] = {1, 2, n};
    short matrix[2][3] = {{1, 2, 3}, {4, 5, -6}};
    Point point = {10, 0.5F, "ab", 5, -3};
    const Colour colour = Colour::red;
    bool flag = n > 2;
    double real = n * 0.25;
    Word word = {0x3F800000};
    geometry::Box<float, 2> box = {{9}, {1, 2}};
    Point *pointer = &point;
    Triple triple = count_from(4);
    int z = -1;
    for (int i = 0; i < 9; i++) {
        int z = callee(i + 100, *pointer); // call
        if (i == n) {
            int last = z;
            out[3] = last; // last
            break;         // break
        }
        tile[i] = z + array[i]; // loop
    }
    common[1] = box.sum() + triple.values[1] + matrix[1][n - 1] + flag + real + word.real;
    out[1] = global + table[1] + geometry::counter + (int)colour;
    out[0] = tile[n - 2] + common[0] + common[1] + z; // end
}
