// The model's random functions, Math.random and java.util.Random.
#include <string.h>

#include "library/native.h"

static void chance_seed(Vm *vm, Value *frame) { random_seed(&vm->random, frame[0].l); }
static void chance_gaussian(Vm *vm, Value *frame) { frame[0].d = random_gaussian(&vm->random); }

static void chance_between(Vm *vm, Value *frame) {
    frame[0].f = random_float(&vm->random) * (frame[1].f - frame[0].f) + frame[0].f;
}

static void chance_whole(Vm *vm, Value *frame) {
    int32_t low = frame[0].i, high = frame[1].i;
    if (high < low)
        vm_raise(vm, FAULT_ILLEGAL_ARGUMENT, "irandom(%d, %d) has no value: the lower bound comes first", low,
                 high);
    else if (high - low + 1 <= 0)
        vm_raise(vm, FAULT_ILLEGAL_ARGUMENT, "irandom(%d, %d) spans more than %d values", low, high,
                 INT32_MAX);
    else
        frame[0].i = low + random_below(&vm->random, high - low + 1);
}

static void chance_probability(Vm *vm, Value *frame) {
    frame[0].i = frame[0].f >= 1 || random_float(&vm->random) < frame[0].f;
}

// A stream that derives from the run's seed, and leaves the model's alone.
typedef struct {
    Random random;
    bool is_seeded;
} SideStream;

static const Part MATH_STREAM = {sizeof(SideStream)}, SEED_STREAM = {sizeof(SideStream)};

static Random *side_stream(Vm *vm, const Part *part) {
    SideStream *stream = vm_part(vm, part);
    if (!stream->is_seeded) {
        // Neighbouring seeds start the generator with similar numbers, so they are scattered first.
        uint64_t seed = (2 * (uint64_t)vm->host.seed + (part == &MATH_STREAM) + 1) * 0x9E3779B97F4A7C15u;
        seed = (seed ^ seed >> 31) * 0xBF58476D1CE4E5B9u;
        random_seed(&stream->random, (int64_t)(seed ^ seed >> 29));
        stream->is_seeded = true;
    }
    return &stream->random;
}

static void math_random(Vm *vm, Value *frame) { frame[0].d = random_double(side_stream(vm, &MATH_STREAM)); }

static void generator_fresh_seed(Vm *vm, Value *frame) {
    frame[0].l = (int64_t)(random_double(side_stream(vm, &SEED_STREAM)) * 0x1p53);
}

// The object's fields are copied out and back, since the heap does not align them.
static void with_generator(Vm *vm, Value *frame, void (*use)(Random *random, Value *frame)) {
    char *fields = &AT(vm, char, frame[0].r, 0);
    size_t size = offsetof(Random, has_spare) + sizeof(bool);
    Random random = {0};
    memcpy(&random, fields, size);
    use(&random, frame);
    memcpy(fields, &random, size);
}

static void reseed(Random *random, Value *frame) { random_seed(random, frame[1].l); }
static void draw_bits(Random *random, Value *frame) {
    frame[0].i = random_bits(random, ((frame[1].i - 1) & 31) + 1);
}
static void draw_below(Random *random, Value *frame) { frame[0].i = random_below(random, frame[1].i); }
static void draw_double(Random *random, Value *frame) { frame[0].d = random_double(random); }
static void draw_gaussian(Random *random, Value *frame) { frame[0].d = random_gaussian(random); }

static void generator_seed(Vm *vm, Value *frame) { with_generator(vm, frame, reseed); }
static void generator_bits(Vm *vm, Value *frame) { with_generator(vm, frame, draw_bits); }
static void generator_double(Vm *vm, Value *frame) { with_generator(vm, frame, draw_double); }
static void generator_gaussian(Vm *vm, Value *frame) { with_generator(vm, frame, draw_gaussian); }

static void generator_below(Vm *vm, Value *frame) {
    if (frame[1].i > 0)
        with_generator(vm, frame, draw_below);
    else
        vm_raise(vm, FAULT_ILLEGAL_ARGUMENT, "the bound of nextInt must be positive, but is %d", frame[1].i);
}

const Native chance_natives[] = {
    {"$Chance.setSeed", chance_seed},
    {"$Chance.random", chance_between},
    {"$Chance.irandom", chance_whole},
    {"$Chance.probability", chance_probability},
    {"$Chance.$gaussian", chance_gaussian},
    {"$Chance.mathRandom", math_random},
    {"Random.$freshSeed", generator_fresh_seed},
    {"Random.setSeed", generator_seed},
    {"Random.next", generator_bits},
    {"Random.$below", generator_below},
    {"Random.nextDouble", generator_double},
    {"Random.nextGaussian", generator_gaussian},
    {0},
};
