// Tuples and matrices. Their numbers are the fields of the first class in an object's lineage that has any,
// all floats or all doubles, so that one routine serves every size and both precisions.
#include <math.h>

#include "base/number.h"
#include "library/arguments.h"

typedef struct {
    char *at;
    int count;
    bool is_float;
} Numbers;

static Numbers numbers_of(const Vm *vm, Ref object) {
    const Class *class = class_of(vm, object);
    for (uint32_t depth = 2; depth <= class->depth; depth++) {
        const Class *base = class->lineage[depth];
        if (base->is_builtin && base->field_count)
            return (Numbers){&AT(vm, char, object, 0), (int)base->field_count,
                             base->fields[0].kind == KIND_FLOAT};
    }
    return (Numbers){0};
}

static double get(Numbers numbers, int i) {
    return numbers.is_float ? ((float *)numbers.at)[i] : ((Double4 *)numbers.at)[i];
}

static void put(Numbers numbers, int i, double value) {
    if (numbers.is_float)
        ((float *)numbers.at)[i] = (float)value;
    else
        ((Double4 *)numbers.at)[i] = value;
}

// Float classes round after every operation.
static double rounded(Numbers numbers, double value) { return numbers.is_float ? (float)value : value; }

// Takes an argument that must have as many numbers as `this`.
static bool take_alike(Vm *vm, const Value *frame, int index, Numbers self, Numbers *other) {
    if (!is_given(vm, frame[index].r)) return false;
    *other = numbers_of(vm, frame[index].r);
    if (other->count == self.count) return true;
    vm_raise(vm, FAULT_ILLEGAL_ARGUMENT, "a %s and a %s differ in size", class_of(vm, frame[0].r)->name,
             class_of(vm, frame[index].r)->name);
    return false;
}

static bool has_index(Vm *vm, int32_t index, int count) {
    if (index >= 0 && index < count) return true;
    vm_raise(vm, FAULT_ARRAY_INDEX, "Index %d out of bounds for length %d", index, count);
    return false;
}

static void numbers_size(Vm *vm, Value *frame) { frame[0].i = numbers_of(vm, frame[0].r).count; }

static void numbers_at(Vm *vm, Value *frame) {
    Numbers self = numbers_of(vm, frame[0].r);
    if (has_index(vm, frame[1].i, self.count)) frame[0].d = get(self, frame[1].i);
}

static void numbers_put(Vm *vm, Value *frame) {
    Numbers self = numbers_of(vm, frame[0].r);
    if (has_index(vm, frame[1].i, self.count)) put(self, frame[1].i, frame[2].d);
}

static void numbers_equal(Vm *vm, Value *frame) {
    Numbers self = numbers_of(vm, frame[0].r), other = {0};
    if (frame[1].r && class_extends(class_of(vm, frame[1].r), class_of(vm, frame[0].r)->lineage[1]))
        other = numbers_of(vm, frame[1].r);
    bool is_equal = self.count == other.count && self.is_float == other.is_float;
    for (int i = 0; is_equal && i < self.count; i++) is_equal = get(self, i) == get(other, i);
    frame[0].i = is_equal;
}

static void numbers_hash(Vm *vm, Value *frame) {
    Numbers self = numbers_of(vm, frame[0].r);
    uint64_t hash = 1;
    // Adding zero gives the equal 0.0 and -0.0 the same bits.
    for (int i = 0; i < self.count; i++) hash = 31 * hash + (Value){.d = get(self, i) + 0.0}.l;
    frame[0].i = (int32_t)(hash ^ hash >> 32);
}

static void text_numbers(Text *text, Numbers numbers, int start, int end) {
    for (int i = start; i < end; i++) {
        if (i > start) text_add(text, ", ");
        if (numbers.is_float)
            text_float(text, (float)get(numbers, i));
        else
            text_double(text, get(numbers, i));
    }
}

// Tuples

static void tuple_text(Vm *vm, Value *frame) {
    Numbers self = numbers_of(vm, frame[0].r);
    Text text = {0};
    text_add(&text, "(");
    text_numbers(&text, self, 0, self.count);
    text_add(&text, ")");
    frame[0].r = string_from(vm, &text);
}

static void tuple_set(Vm *vm, Value *frame) {
    if (!is_given(vm, frame[1].r)) return;
    Numbers self = numbers_of(vm, frame[0].r), from = numbers_of(vm, frame[1].r);
    for (int i = 0; i < self.count && i < from.count; i++) put(self, i, get(from, i));
}

static void tuple_blend(Vm *vm, Value *frame) {
    Numbers self = numbers_of(vm, frame[0].r), a, b;
    if (!take_alike(vm, frame, 2, self, &a) || !take_alike(vm, frame, 4, self, &b)) return;
    double s = rounded(self, frame[1].d), t = rounded(self, frame[3].d);
    for (int i = 0; i < self.count; i++)
        put(self, i, rounded(self, s * get(a, i)) + rounded(self, t * get(b, i)));
}

static void tuple_scale(Vm *vm, Value *frame) {
    Numbers self = numbers_of(vm, frame[0].r), a;
    if (!take_alike(vm, frame, 2, self, &a)) return;
    for (int i = 0; i < self.count; i++) put(self, i, rounded(self, frame[1].d) * get(a, i));
}

static double dot(Numbers a, Numbers b) {
    double sum = 0;
    for (int i = 0; i < a.count; i++) sum = rounded(a, sum + rounded(a, get(a, i) * get(b, i)));
    return sum;
}

static void tuple_dot(Vm *vm, Value *frame) {
    Numbers self = numbers_of(vm, frame[0].r), other;
    if (take_alike(vm, frame, 1, self, &other)) frame[0].d = dot(self, other);
}

static void tuple_normalize(Vm *vm, Value *frame) {
    Numbers self = numbers_of(vm, frame[0].r), a;
    if (!take_alike(vm, frame, 1, self, &a)) return;
    double length = rounded(a, sqrt(dot(a, a)));
    for (int i = 0; i < self.count; i++) put(self, i, get(a, i) / length);
}

static void tuple_gap_squared(Vm *vm, Value *frame) {
    Numbers self = numbers_of(vm, frame[0].r), other;
    if (!take_alike(vm, frame, 1, self, &other)) return;
    double sum = 0;
    for (int i = 0; i < self.count; i++)
        sum += (get(self, i) - get(other, i)) * (get(self, i) - get(other, i));
    frame[0].d = sum;
}

static void tuple_cross(Vm *vm, Value *frame) {
    Numbers self = numbers_of(vm, frame[0].r), a, b;
    if (!has_index(vm, 2, self.count) || !take_alike(vm, frame, 1, self, &a) ||
        !take_alike(vm, frame, 2, self, &b))
        return;
    double product[3];
    for (int i = 0, j = 1, k = 2; i < 3; j = k, k = i++)
        product[i] = rounded(self, get(a, j) * get(b, k)) - rounded(self, get(a, k) * get(b, j));
    for (int i = 0; i < 3; i++) put(self, i, product[i]);
}

// Matrices

typedef struct {
    double at[4][4];
} Square;

static const Square IDENTITY = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

static int columns_of(Numbers matrix) { return matrix.count > 9 ? 4 : 3; }

static bool load(Vm *vm, Value matrix, Square *square) {
    if (!is_given(vm, matrix.r)) return false;
    Numbers numbers = numbers_of(vm, matrix.r);
    *square = IDENTITY;
    for (int row = 0, i = 0; i < numbers.count; row++)
        for (int column = 0; column < columns_of(numbers); column++)
            square->at[row][column] = get(numbers, i++);
    return true;
}

static void store(Vm *vm, Value matrix, const Square *square) {
    Numbers numbers = numbers_of(vm, matrix.r);
    for (int row = 0, i = 0; i < numbers.count; row++)
        for (int column = 0; column < columns_of(numbers); column++)
            put(numbers, i++, square->at[row][column]);
}

static void matrix_text(Vm *vm, Value *frame) {
    Numbers self = numbers_of(vm, frame[0].r);
    Text text = {0};
    for (int start = 0; start < self.count; start += columns_of(self)) {
        text_numbers(&text, self, start, start + columns_of(self));
        text_add(&text, "\n");
    }
    frame[0].r = string_from(vm, &text);
}

static void matrix_element(Vm *vm, Value *frame) {
    Square self;
    int side = columns_of(numbers_of(vm, frame[0].r));
    if (load(vm, frame[0], &self) && has_index(vm, frame[1].i, side) && has_index(vm, frame[2].i, side))
        frame[0].d = self.at[frame[1].i][frame[2].i];
}

static void matrix_set_element(Vm *vm, Value *frame) {
    Numbers self = numbers_of(vm, frame[0].r);
    int columns = columns_of(self);
    if (has_index(vm, frame[1].i, self.count / columns) && has_index(vm, frame[2].i, columns))
        put(self, frame[1].i * columns + frame[2].i, frame[3].d);
}

static void matrix_set(Vm *vm, Value *frame) {
    Square from;
    if (load(vm, frame[1], &from)) store(vm, frame[0], &from);
}

static void matrix_set_linear(Vm *vm, Value *frame) {
    Square square = IDENTITY;
    for (int i = 0; i < 9; i++) square.at[i / 3][i % 3] = frame[1 + i].d;
    store(vm, frame[0], &square);
}

// A weight of zero drops its term, even one that is not finite.
static double weighted(double weight, double value) { return weight == 0 ? 0 : weight * value; }

static void matrix_blend(Vm *vm, Value *frame) {
    Square a, b;
    if (!load(vm, frame[2], &a) || !load(vm, frame[4], &b)) return;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            a.at[i][j] = weighted(frame[1].d, a.at[i][j]) + weighted(frame[3].d, b.at[i][j]);
    store(vm, frame[0], &a);
}

static void matrix_multiply(Vm *vm, Value *frame) {
    Square a, b, product = {0};
    if (!load(vm, frame[1], &a) || !load(vm, frame[2], &b)) return;
    for (int i = 0; i < 4; i++)
        for (int k = 0; k < 4; k++)
            for (int j = 0; j < 4; j++) product.at[i][j] += a.at[i][k] * b.at[k][j];
    store(vm, frame[0], &product);
}

static void matrix_transpose(Vm *vm, Value *frame) {
    Square a, result;
    if (!load(vm, frame[1], &a)) return;
    for (int i = 0; i < 16; i++) result.at[i / 4][i % 4] = a.at[i % 4][i / 4];
    store(vm, frame[0], &result);
}

// The signed determinant of what is left without that row and column.
static double cofactor(const Square *square, int row, int column) {
    double m[3][3];
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) m[i][j] = square->at[i + (i >= row)][j + (j >= column)];
    double minor = m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) -
                   m[0][1] * (m[1][0] * m[2][2] - m[1][2] * m[2][0]) +
                   m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]);
    return (row + column) % 2 ? 0 - minor : minor;
}

static double determinant(const Square *square) {
    double sum = 0;
    for (int column = 0; column < 4; column++) sum += square->at[3][column] * cofactor(square, 3, column);
    return sum;
}

static void matrix_determinant(Vm *vm, Value *frame) {
    Square self;
    if (load(vm, frame[0], &self)) frame[0].d = determinant(&self);
}

static void matrix_invert(Vm *vm, Value *frame) {
    Square a, inverse;
    if (!load(vm, frame[1], &a)) return;
    double divisor = determinant(&a);
    for (int i = 0; i < 16; i++) inverse.at[i / 4][i % 4] = cofactor(&a, i % 4, i / 4) / divisor + 0.0;
    if (divisor != 0) store(vm, frame[0], &inverse);
    frame[0].i = divisor != 0;
}

static void matrix_apply(Vm *vm, Value *frame) {
    Square self;
    if (!load(vm, frame[0], &self) || !is_given(vm, frame[1].r) || !is_given(vm, frame[3].r)) return;
    Numbers from = numbers_of(vm, frame[1].r), to = numbers_of(vm, frame[3].r);
    double v[4] = {0, 0, 0, frame[2].i};
    for (int i = 0; i < from.count; i++) v[i] = get(from, i);
    for (int i = 0; i < to.count; i++) {
        const double *row = self.at[i];
        put(to, i, row[0] * v[0] + row[1] * v[1] + row[2] * v[2] + row[3] * v[3]);
    }
}

const Native vecmath_natives[] = {
    {"AbstractTuple.$size", numbers_size},
    {"AbstractTuple.$at", numbers_at},
    {"AbstractTuple.$put", numbers_put},
    {"AbstractTuple.equals", numbers_equal},
    {"AbstractTuple.hashCode", numbers_hash},
    {"AbstractTuple.toString", tuple_text},
    {"AbstractTuple.set", tuple_set},
    {"AbstractTuple.$blend", tuple_blend},
    {"AbstractTuple.$scale", tuple_scale},
    {"AbstractTuple.$dot", tuple_dot},
    {"AbstractTuple.$normalize", tuple_normalize},
    {"AbstractTuple.$gapSquared", tuple_gap_squared},
    {"AbstractTuple.$cross", tuple_cross},
    {"AbstractMatrix.$size", numbers_size},
    {"AbstractMatrix.$at", numbers_at},
    {"AbstractMatrix.$put", numbers_put},
    {"AbstractMatrix.equals", numbers_equal},
    {"AbstractMatrix.hashCode", numbers_hash},
    {"AbstractMatrix.toString", matrix_text},
    {"AbstractMatrix.getElement", matrix_element},
    {"AbstractMatrix.setElement", matrix_set_element},
    {"AbstractMatrix.set", matrix_set},
    {"AbstractMatrix.$setLinear", matrix_set_linear},
    {"AbstractMatrix.$blend", matrix_blend},
    {"AbstractMatrix.mul", matrix_multiply},
    {"AbstractMatrix.transpose", matrix_transpose},
    {"AbstractMatrix.determinant", matrix_determinant},
    {"AbstractMatrix.$invert", matrix_invert},
    {"AbstractMatrix.$apply", matrix_apply},
    {0},
};
