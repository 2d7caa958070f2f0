// `n[f] :'= e` and integrate(), on the Runge-Kutta methods of SUNDIALS.
#include <arkode/arkode_arkstep.h>
#include <math.h>
#include <nvector/nvector_serial.h>
#include <string.h>
#include <sunlinsol/sunlinsol_spgmr.h>

#include "base/guard.h"
#include "base/lazy.h"
#include "library/native.h"

#define ARKODE(function) LAZY("libsundials_arkode.so.5", function)

enum {
    MAX_SOLVER_STEPS = 10000000,
    MAX_REJECTIONS = 30,
    KRYLOV_VECTORS = 30,
    TRY_SMALLER_STEP = 1,
    GIVE_UP = -1
};

static const double ABSURD_RATE = 1e130, ABSURD_VALUE = 1e100, STUCK = 1e-9;

// The fields of Solver in prelude/rates.xl.
typedef struct {
    Double4 least_step, greatest_step, absolute, relative;
    int32_t is_implicit;
} Solver;

// A field that has a rate.
typedef struct {
    Ref node;
    uint32_t offset;
    double start;
} Variable;

typedef struct {
    Vm *vm;
    Value self; // the $Rates, or 0 outside integrate()
    const Function *gather, *read_monitor;
    int monitors;
    VEC(Variable) variables;
    Map places; // from a field's place in the heap to 1 + its index
    VEC(double) rates;
    bool is_gathering;
    size_t spoiled; // 1 + the index of a variable whose last rate was not finite
    double spoiled_at;
    SUNContext context;
    N_Vector values;
    SUNLinearSolver linear_solver;
    void *stepper;
} System;

static void close_solver(System *system) {
    if (!system->context) return;
    ARKODE(ARKStepFree)(&system->stepper);
    ARKODE(SUNLinSolFree)(system->linear_solver);
    ARKODE(N_VDestroy)(system->values);
    ARKODE(SUNContext_Free)(&system->context);
    system->context = NULL, system->values = NULL, system->linear_solver = NULL;
}

static void release_system(void *state) {
    System *system = state;
    close_solver(system);
    vec_free(&system->variables);
    vec_free(&system->rates);
    map_free(&system->places);
    *system = (System){0};
}

static void mark_system(Vm *vm, void *state) {
    const System *system = state;
    vm_mark(vm, system->self.r);
    vec_each (variable, &system->variables) vm_mark(vm, variable->node);
}

static const Part SYSTEM = {sizeof(System), release_system, mark_system};

static void enrol(System *system, Ref node, uint32_t offset) {
    if (map_get(&system->places, node + offset)) return;
    vec_push(&system->variables, (Variable){node, offset, AT(system->vm, Double4, node, offset)});
    vec_push(&system->rates, 0);
    map_put(&system->places, node + offset, system->variables.count);
}

// A rate that first shows on the way makes the solver start again. Taking in the whole class at once keeps
// that from happening for each of its nodes.
static void enrol_class(System *system, Ref node, uint32_t offset) {
    Vm *vm = system->vm;
    enrol(system, node, offset);
    if (!node_is_live(&vm->graph, node)) return;
    ExtentCursor cursor = {0};
    for (Ref other;
         (other = graph_next_node(&vm->graph, class_of(vm, node)->id, &cursor.span, &cursor.place));)
        enrol(system, other, offset);
}

static void add_rate(Vm *vm, Value *frame) {
    System *system = vm_part(vm, &SYSTEM);
    Ref node = frame[0].r;
    uint32_t offset = frame[1].i;
    if (!system->is_gathering) {
        vm_raise(vm, FAULT_ILLEGAL_STATE,
                 ":'= belongs in `protected void getRate()`, which integrate(duration) calls");
    } else if (!node) {
        vm_raise(vm, FAULT_NULL_POINTER, "the node that is to get a rate is null");
    } else {
        if (!map_get(&system->places, node + offset)) enrol_class(system, node, offset);
        system->rates.at[map_get(&system->places, node + offset) - 1] += frame[2].d;
    }
}

// Variables that the solver does not know yet, or all if `values` is null, get their first value.
static void write_values(System *system, N_Vector values) {
    for (size_t i = 0; i < system->variables.count; i++) {
        const Variable *variable = &system->variables.at[i];
        bool is_known = values && i < (size_t)NV_LENGTH_S(values);
        AT(system->vm, Double4, variable->node, variable->offset) =
            is_known ? NV_Ith_S(values, i) : variable->start;
    }
    system->vm->graph.version++;
}

// False after a fault.
static bool gather_rates(System *system) {
    vec_each (rate, &system->rates) *rate = 0;
    system->is_gathering = true;
    bool is_done = vm_call(system->vm, system->gather, &system->self, NULL);
    system->is_gathering = false;
    system->spoiled = 0;
    for (size_t i = system->rates.count; i; i--)
        if (!isfinite(system->rates.at[i - 1])) system->spoiled = i;
    return is_done;
}

static bool has_grown(const System *system) {
    return system->variables.count > (size_t)NV_LENGTH_S(system->values);
}

// A step that is too long can reach values that have no rate, such as the root of a negative number. The
// explicit method cannot be asked for a shorter one, so it is given rates that fail its test of the error.
static int reject_step(const System *system, N_Vector rates) {
    if (system->linear_solver) return TRY_SMALLER_STEP;
    for (sunindextype i = 0; i < NV_LENGTH_S(rates); i++) NV_Ith_S(rates, i) = ABSURD_RATE;
    return 0;
}

static int derivatives(double time, N_Vector values, N_Vector rates, void *context) {
    System *system = context;
    Vm *vm = system->vm;
    if (vm->fault.kind || vm_raise_if_cancelled(vm)) return GIVE_UP;
    if (system->spoiled && !(fabs(NV_Ith_S(values, 0)) < ABSURD_VALUE)) return reject_step(system, rates);
    write_values(system, values);
    if (!gather_rates(system) || has_grown(system)) return GIVE_UP;
    memcpy(NV_DATA_S(rates), system->rates.at, system->rates.count * sizeof(double));
    if (!system->spoiled) return 0;
    bool is_stuck = fabs(time - system->spoiled_at) < STUCK * time;
    system->spoiled_at = time;
    return is_stuck ? GIVE_UP : reject_step(system, rates);
}

// Values that grow without bound make even those rates pass.
static int confirm_step(double time, N_Vector values, void *context) {
    (void)time, (void)values;
    const System *system = context;
    return system->spoiled && !system->linear_solver ? GIVE_UP : 0;
}

static int read_monitors(double time, N_Vector values, double *readings, void *context) {
    (void)time;
    System *system = context;
    write_values(system, values);
    for (int i = 0; i < system->monitors; i++) {
        Value reading;
        if (!vm_call(system->vm, system->read_monitor, (Value[]){system->self, {.i = i}}, &reading))
            return GIVE_UP;
        readings[i] = reading.d;
    }
    return 0;
}

// False if memory is exhausted.
static bool open_solver(System *system, const Solver *solver) {
    if (ARKODE(SUNContext_Create)(NULL, &system->context)) return false;
    system->values = ARKODE(N_VNew_Serial)((sunindextype)system->variables.count, system->context);
    if (!system->values) return false;
    for (size_t i = 0; i < system->variables.count; i++)
        NV_Ith_S(system->values, i) = system->variables.at[i].start;
    bool is_implicit = solver->is_implicit;
    void *stepper = system->stepper =
        ARKODE(ARKStepCreate)(is_implicit ? NULL : derivatives, is_implicit ? derivatives : NULL, 0,
                              system->values, system->context);
    if (!stepper) return false;
    if (is_implicit)
        system->linear_solver =
            ARKODE(SUNLinSol_SPGMR)(system->values, SUN_PREC_NONE, KRYLOV_VECTORS, system->context);
    return !(ARKODE(ARKStepSetErrFile)(stepper, NULL) || ARKODE(ARKStepSetUserData)(stepper, system) ||
             (is_implicit
                  ? ARKODE(ARKStepSetLinearSolver)(stepper, system->linear_solver, NULL)
                  : ARKODE(ARKStepSetTableNum)(stepper, ARKODE_DIRK_NONE, ARKODE_DORMAND_PRINCE_7_4_5)) ||
             ARKODE(ARKStepSStolerances)(stepper, solver->relative, solver->absolute) ||
             ARKODE(ARKStepSetMinStep)(stepper, solver->least_step) ||
             ARKODE(ARKStepSetMaxStep)(stepper, isinf(solver->greatest_step) ? 0 : solver->greatest_step) ||
             ARKODE(ARKStepSetMaxNumSteps)(stepper, MAX_SOLVER_STEPS) ||
             ARKODE(ARKStepSetMaxErrTestFails)(stepper, MAX_REJECTIONS) ||
             ARKODE(ARKStepSetPostprocessStepFn)(stepper, confirm_step) ||
             ARKODE(ARKStepRootInit)(stepper, system->monitors, read_monitors));
}

static const char *field_name(const Class *class, uint32_t offset) {
    const FieldInfo *field = class->fields;
    while (field->offset != offset) field++;
    return field->name;
}

static void explain_failure(System *system, int outcome, double time) {
    Vm *vm = system->vm;
    if (system->spoiled) {
        const Variable *variable = &system->variables.at[system->spoiled - 1];
        const Class *class = class_of(vm, variable->node);
        vm_raise(vm, FAULT_ARITHMETIC,
                 "the rate of %s in %s is NaN or infinite after a time of %g, where its value is %g",
                 field_name(class, variable->offset), class->name, time,
                 (double)AT(vm, Double4, variable->node, variable->offset));
    } else if (outcome == ARK_TOO_MUCH_WORK) {
        vm_raise(vm, FAULT_ARITHMETIC,
                 "integrate has taken its limit of %d steps after a time of %g: allow longer steps, or for a "
                 "stiff "
                 "system use setSolver(new CVodeAdapter())",
                 MAX_SOLVER_STEPS, time);
    } else {
        vm_raise(vm, FAULT_ARITHMETIC,
                 "integrate cannot keep its tolerances after a time of %g: a value may grow without bound, a "
                 "rate may "
                 "jump, or the least step may be too long",
                 time);
    }
}

// One try from the start. Returns a code of ARKODE.
static int evolve(System *system, const Solver *solver, double duration, double *time) {
    *time = 0;
    close_solver(system);
    if (!open_solver(system, solver)) fail("out of memory");
    // The solver needs a finite end.
    double end =
        isinf(duration) ? MAX_SOLVER_STEPS * fmin(solver->greatest_step, MAX_SOLVER_STEPS) : duration;
    ARKODE(ARKStepSetStopTime)(system->stepper, end);
    int outcome = ARKODE(ARKStepEvolve)(system->stepper, end, system->values, time, ARK_NORMAL);
    return outcome >= 0 && outcome != ARK_ROOT_RETURN && isinf(duration) ? ARK_TOO_MUCH_WORK : outcome;
}

// Returns the time that has passed. After a fault the fields have their first values again.
static double integrate(System *system, const Solver *solver, double duration, int *crossings) {
    Vm *vm = system->vm;
    if (duration == 0 || !gather_rates(system)) return 0;
    if (!system->variables.count) {
        if (isinf(duration))
            vm_raise(vm, FAULT_ILLEGAL_STATE, "integrate would never end: getRate() gives no rate");
        return duration;
    }
    double time = 0;
    int outcome = ARK_RHSFUNC_FAIL;
    if (!system->spoiled) {
        do outcome = evolve(system, solver, duration, &time);
        while (!vm->fault.kind && has_grown(system));
    }
    if (outcome == ARK_ROOT_RETURN) ARKODE(ARKStepGetRootInfo)(system->stepper, crossings);
    if (outcome < 0 && !vm->fault.kind) explain_failure(system, outcome, time);
    write_values(system, vm->fault.kind ? NULL : system->values);
    return time;
}

static void solve(Vm *vm, Value *frame) {
    System *system = vm_part(vm, &SYSTEM);
    if (system->self.r) {
        vm_raise(vm, FAULT_ILLEGAL_STATE, "integrate cannot be called from getRate or a monitor's function");
        return;
    }
    const Class *class = class_of(vm, frame[0].r);
    *system = (System){vm, frame[0], class_hook(vm->program, class, "$gatherRates"),
                       class_hook(vm->program, class, "$readMonitor"), length_of(vm, frame[3].r)};
    Solver solver = AT(vm, Solver, frame[1].r, 0);
    frame[0].d = integrate(system, &solver, frame[2].d, ELEMENTS(vm, int, frame[3].r));
    release_system(system);
}

const Native rates_natives[] = {{"$Rates.add", add_rate}, {"$Rates.solve", solve}, {0}};
