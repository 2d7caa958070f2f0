// What only a scene for light holds: the other shaders of a switch, spectra, layers, sensors and cloners.
#include "turtle/scene_builder.h"

#include <string.h>

#include "api/handles.h"
#include "check.h"

static const char MODEL[] =
    "const SpectralCurve CURVE = new IrregularSpectralCurve(new float[] {400, 700}, new float[] {0.25, "
    "0.5});\n"
    "const Phong BLADE = new Phong().(setDiffuse(new ChannelSPD(CURVE)), setShininess(new Graytone(0.5)),\n"
    "    setDiffuseTransparency(new RGBColor(0.1, 0.2, 0.3)), setInterpolatedTransparency(false));\n"
    "module Leaf ==> Parallelogram.(setLayer(19), setShader(new SideSwitchShader(BLADE, BLUE)));\n"
    "protected void init() [ Axiom ==>\n"
    "    [ Box.(setShader(new AlgorithmSwitchShader(RED, GREEN, BLUE))) ]\n"
    "    [ Box.(setShader(new AlgorithmSwitchShader(RED, BLUE))) ]\n"
    "    [ RH(90) GridClonerNode(2, 5, 3, 7) Leaf M(4) SensorNode(0.5).(setExponent(2), setTwoSided(false)) "
    "]\n"
    "    M(9) SpectralLight(CURVE).(setPower(30),\n"
    "        setLight(new PhysicalLight(new double[][] {{1, 2, 3}, {4, 5, 6}}))); ]\n";

static const Material *material(const Scene *scene, size_t shape) {
    return &scene->materials.at[scene->shapes.at[shape].material];
}

static void check_leaf(const Vm *vm, const Scene *scene) {
    const Shape *leaf = &scene->shapes.at[2];
    CHECK(strcmp(class_of(vm, leaf->node)->name, "Leaf") == 0 && leaf->layer == 3);
    const Material *front = material(scene, 2);
    CHECK(front->kind == MATERIAL_PHONG && !front->interpolated_transparency);
    CHECK_NEAR(front->exponent, -2 / log(0.75), 1e-5);
    CHECK(front->diffuse_transparency.rgb[2] == 0.3F);
    CHECK(scene->materials.at[front->back - 1].diffuse.rgb[2] == 1);
}

static void check_for_flux(const Scene *scene) {
    CHECK(scene->spectra.count == 1 && material(scene, 2)->diffuse.spectrum == 1);
    CHECK(scene->spectra.at[0].wavelengths.at[1] == 700 && scene->spectra.at[0].values.at[1] == 0.5F);
    const Lamp *lamp = scene->lamps.at;
    CHECK(scene->lamps.count == 1 && lamp->power == 30 && lamp->color.spectrum == 1);
    CHECK(lamp->at.origin[2] == 9 && lamp->rows == 2 && lamp->columns == 3 && lamp->intensities[3] == 4);
    const Sensor *sensor = scene->sensors.at;
    CHECK(sensor->radius == 0.5F && sensor->exponent == 2 && !sensor->two_sided && sensor->rgb[1] == 1);
    CHECK(sensor->cloner == 1 && scene->shapes.at[2].cloner == 1 && scene->shapes.at[0].cloner == 0);
    const Cloner *cloner = scene->cloners.at;
    CHECK(cloner->count[0] == 2 && cloner->count[1] == 3);
    CHECK_NEAR(cloner->step[0][1], 5, 1e-12);
    CHECK_NEAR(cloner->step[1][0], -7, 1e-12);
}

int main(void) {
    XylemModel *model = xylem_load_text("Model.rgg", MODEL, sizeof MODEL - 1);
    fputs(xylem_messages(model), stderr);
    XylemSimulation *simulation = xylem_new(model, NULL);
    CHECK(simulation && xylem_start(simulation) == XYLEM_OK);
    // The channel that is lit in each of the two boxes.
    static const int channels[][2] = {
        [PURPOSE_DISPLAY] = {0, 0}, [PURPOSE_LIGHT] = {2, 2}, [PURPOSE_FLUX] = {1, 0}};
    for (ScenePurpose purpose = PURPOSE_DISPLAY; purpose <= PURPOSE_FLUX; purpose++) {
        Scene scene;
        CHECK(scene_build(&simulation->vm, purpose, &scene) && scene.shapes.count == 3);
        for (size_t box = 0; box < 2; box++)
            CHECK(material(&scene, box)->diffuse.rgb[channels[purpose][box]] == 1);
        check_leaf(&simulation->vm, &scene);
        if (purpose == PURPOSE_FLUX) check_for_flux(&scene);
        scene_free(&scene);
    }
    xylem_free(simulation);
    xylem_unload(model);
}
