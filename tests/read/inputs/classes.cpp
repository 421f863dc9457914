// C++ whose IR has comdats, tables of virtual functions, unwinding and many kinds of debug node.
void operator delete(void *) noexcept {}
void operator delete(void *, unsigned long) noexcept {}

namespace shapes {
enum class Kind : long { square = -1, other = 1L << 40 };

struct Shape {
    virtual int area() const { return 0; }
    virtual ~Shape() { destroyed++; }
    static int destroyed;
    int side : 7;
};
int Shape::destroyed = 0;

struct Square : Shape {
    int area() const override { return side * side; }
};

template <class Element, int count> struct Row {
    Element items[count];
    Element sum() const {
        Element total{};
        for (Element item : items)
            total += item;
        return total;
    }
};
} // namespace shapes

using namespace shapes;

static int measure(int side, Kind kind) {
    Square square;
    square.side = side;
    Shape other;
    const Shape &shape = kind == Kind::square ? square : other;
    return shape.area();
}

extern "C" void compute(int *out, int zero) {
    Row<int, 3> row = {{1, 2, 3 + zero}};
    auto measured = [&](Kind kind) { return measure(row.sum(), kind); };
    out[0] = measured(Kind::square);
    out[1] = measured(Kind::other);
    out[2] = Shape::destroyed;
}
