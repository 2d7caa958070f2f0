// What a class means to the turtle, read from its `@Turtle("command", operand, ...)` in the prelude.
#pragma once

#include "turtle/frame.h"
#include "vm/vm.h"

// X(verb, command). A command that ends in * stands for itself and its forms with 0, Add and Mul.
// The verbs from NULL to CLONER are the subclasses of Null; those after them are no nodes.
// clang-format off
#define EACH_VERB(X) \
    X(ORDER, "OR") X(GENERATION, "GD") X(INC_SCALE, "IncScale") X(PAINT, "P") X(PAINT_LOCALLY, "Pl") \
    X(RESET_PAINT, "P0") X(NEXT_PAINT, "PAdd") X(THIN, "DSub") X(RL, "RL") X(RU, "RU") X(RH, "RH") \
    X(ROTATE, "Rotate") X(TRANSLATE, "Translate") X(SCALE, "Scale") X(ADJUST_LU, "AdjustLU") \
    X(HDIR, "HDir") X(RV, "RV*") X(RG, "RG") X(RD, "RD") X(RO, "RO") X(RP, "RP") X(RN, "RN") \
    X(NULL, "Null") X(SEGMENT, "F*") X(MOVE, "M*") X(MOVE_BACK, "MRel") X(BOX, "Box") \
    X(CYLINDER, "Cylinder") X(CONE, "Cone") X(FRUSTUM, "Frustum") X(PARALLELOGRAM, "Parallelogram") \
    X(SPHERE, "Sphere") X(PLANE, "Plane") X(POLYGON, "Polygon") X(MESH, "MeshNode") X(LINE, "Line") \
    X(POINT, "Point") X(LABEL, "TextLabel") X(MARK, "Mark") X(VERTEX, "Vertex") X(CURVE, "NURBSCurve") \
    X(SURFACE, "NURBSSurface") X(LIGHT_NODE, "LightNode") X(SENSOR, "SensorNode") \
    X(CLONER, "GridClonerNode") X(LOOK, "Look") X(RGBA, "RGBAShader") X(PHONG, "Phong") \
    X(SHADER_REF, "ShaderRef") X(ALGORITHM_SWITCH, "AlgorithmSwitchShader") \
    X(SIDE_SWITCH, "SideSwitchShader") X(RGB, "RGBColor") X(GRAYTONE, "Graytone") X(IMAGE, "ImageMap") \
    X(SPD, "ChannelSPD") X(POINT_LIGHT, "PointLight") X(SPOT_LIGHT, "SpotLight") \
    X(PHYSICAL_LIGHT, "PhysicalLight") X(DIRECTIONAL_LIGHT, "DirectionalLight") \
    X(AMBIENT_LIGHT, "AmbientLight") X(SPECTRAL_LIGHT, "SpectralLight")
// clang-format on

#define DECLARE_VERB(verb, command) VERB_##verb,
typedef enum { VERB_NONE, VERB_ASSIGN, VERB_ASSIGN_LOCALLY, EACH_VERB(DECLARE_VERB) } Verb;

// The variables that have a global and a local value, in the order of their letters LDVNCHU.
typedef enum { LENGTH, DIAMETER, TROPISM, PARAMETER, CARBON, HEARTWOOD, INTERNODE_COUNT, VARIABLES } Variable;

// How a command combines its argument with a variable: F, F0, FAdd, FMul.
typedef enum { FORM_SET, FORM_BARE, FORM_ADD, FORM_MULTIPLY } Form;

typedef struct {
    uint8_t verb, variable, form;
    bool instantiates;
} Command;

// Changes whenever more is compiled into the program.
static inline size_t program_extent(const Program *program) {
    return program->classes.count + program->functions.count;
}

// By class id. Valid until the program grows.
const Command *commands_of(Vm *vm);

static inline Command command_of(const Vm *vm, const Command *commands, Ref object) {
    return commands[page_of(&vm->heap, object)->class_id];
}

#define OPERAND(vm, Type, object, index) AT(vm, Type, object, class_of(vm, object)->operands[index])

// The coordinates of a Tuple3d. Null reads as zeros.
static inline Vector tuple_vector(const Vm *vm, Ref tuple) {
    if (!tuple) return (Vector){0};
    return (Vector){AT(vm, Double4, tuple, 0), AT(vm, Double4, tuple, 8), AT(vm, Double4, tuple, 16)};
}

// The same of a Tuple3f.
static inline Vector float_tuple_vector(const Vm *vm, Ref tuple) {
    if (!tuple) return (Vector){0};
    return (Vector){AT(vm, float, tuple, 0), AT(vm, float, tuple, 4), AT(vm, float, tuple, 8)};
}

// The fields of $Look in the prelude: what few Nulls have.
typedef struct {
    Ref shader, matrix;
    int32_t placing, flags;
    float start, end;
    Double4 x, y, z;
} Look;

enum { PLACING_NONE, PLACING_TRANSLATION, PLACING_SCALE, PLACING_ROTATION };
enum { LOOK_BASE_OPEN = 1, LOOK_TOP_OPEN = 2, LOOK_INERT = 4, LOOK_SHARES_MATRIX = 8 };

// Null's one field holds nothing, a shader, or a $Look.
enum { LOOK_OFFSET = sizeof(Links) };

static inline Ref look_field(const Vm *vm, Command command, Ref node) {
    return command.verb >= VERB_NULL && command.verb <= VERB_CLONER ? AT(vm, Ref, node, LOOK_OFFSET) : 0;
}

// Null if the node has none.
static inline const Look *look_of(const Vm *vm, const Command *commands, Ref node) {
    Ref field = look_field(vm, command_of(vm, commands, node), node);
    return field && command_of(vm, commands, field).verb == VERB_LOOK ? &AT(vm, Look, field, 0) : NULL;
}

static inline Ref own_shader(const Vm *vm, const Command *commands, Ref node) {
    const Look *look = look_of(vm, commands, node);
    return look ? look->shader : look_field(vm, command_of(vm, commands, node), node);
}
