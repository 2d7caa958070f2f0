// Pictures of hand-built scenes, judged by their pixels, and the coding of images.
#include <string.h>

#include "base/decode.h"
#include "check.h"
#include "render/render.h"
#include "scene/image.h"
#include "scene/png.h"
#include "scenery.h"

static const RenderOptions SMALL = {.width = 160, .height = 120, .samples = 4};
static const RenderOptions FRONT = {.width = 160, .height = 120, .samples = 4, .has_camera = true};

static Texture picture_of(const Scene *scene, RenderOptions options) {
    Texture picture;
    Text error = {0};
    CHECK(render(scene, &options, &picture, &error));
    return picture;
}

static const uint8_t *pixel_at(const Texture *picture, size_t x, size_t y) {
    return picture->rgba + 4 * (y * picture->width + x);
}

typedef struct {
    Box box;
    int count, rows;
} Patch;

// The pixels in which red clearly leads.
static Patch red_patch(const Scene *scene, RenderOptions options) {
    Texture picture = picture_of(scene, options);
    Patch patch = {empty_box()};
    for (uint32_t y = 0; y < picture.height; y++) {
        int before = patch.count;
        for (uint32_t x = 0; x < picture.width; x++) {
            const uint8_t *pixel = pixel_at(&picture, x, y);
            if (pixel[0] < pixel[1] + 12 || pixel[0] < pixel[2] + 12) continue;
            patch.count++, patch.box = box_union(patch.box, (Box){xyz(x, y, 0), xyz(x + 1, y + 1, 0)});
        }
        patch.rows += patch.count > before;
    }
    free(picture.rgba);
    return patch;
}

static void framing(double radius, Vec place) {
    Scene scene = {0};
    add_shape(&scene, SHAPE_SPHERE, heading(place, UP), xyz(radius, 0, 0), add_rgb(&scene, 1, 0, 0));
    Patch ball = red_patch(&scene, SMALL);
    CHECK_NEAR(ball.rows, 0.88 * 120, 2);
    CHECK_NEAR(ball.count, M_PI * pow(0.44 * 120, 2), 250);
    CHECK_NEAR(box_centre(ball.box).x, 80, 1);
    RenderOptions options = SMALL;
    options.zoom = 0.5;
    CHECK_NEAR(red_patch(&scene, options).rows, 0.44 * 120, 2);

    options.zoom = 1, options.has_bounds = true;
    for (int i = 0; i < 3; i++) options.low[i] = place.at[i] - radius, options.high[i] = place.at[i] + radius;
    int rows = red_patch(&scene, options).rows;
    scene.shapes.at[0].size[0] /= 2;
    CHECK_NEAR(red_patch(&scene, options).rows, rows / 2.0, 2);
    scene_free(&scene);
}

static void camera_goes_round(void) {
    Scene scene = {0};
    add_shape(&scene, SHAPE_SPHERE, heading(xyz(3, 0, 0), UP), xyz(1, 0, 0), add_rgb(&scene, 1, 0, 0));
    add_shape(&scene, SHAPE_SPHERE, heading((Vec){0}, UP), xyz(2, 0, 0), add_rgb(&scene, 0, 0, 1));
    RenderOptions options = FRONT;
    CHECK(red_patch(&scene, options).box.low.x > 80);
    options.azimuth = 180;
    CHECK(red_patch(&scene, options).box.high.x < 80);
    options.azimuth = 90;
    CHECK(red_patch(&scene, options).count > 1000);
    options.azimuth = -90;
    CHECK(red_patch(&scene, options).count == 0);
    scene_free(&scene);
}

static void thin_things_show(ShapeKind kind, Vec size) {
    Scene scene = {0};
    add_shape(&scene, kind, heading((Vec){0}, UP), size, add_rgb(&scene, 1, 0, 0));
    RenderOptions options = FRONT;
    options.samples = 0;
    Texture picture = picture_of(&scene, options);
    int rows = 0;
    for (int y = 0; y < 120; y++)
        rows += pixel_at(&picture, 74, y)[1] -
                    lesser(pixel_at(&picture, 79, y)[1], pixel_at(&picture, 80, y)[1]) >
                20;
    CHECK_NEAR(rows, kind == SHAPE_POINT ? 5 : 0.88 * 120, 2);
    free(picture.rgba);
    scene_free(&scene);
}

// In whatever plane it lies, a square outline is seen as a square on a plain background.
static void flat_figure(Vec across, Vec upward) {
    Scene scene = {0};
    uint32_t red = add_rgb(&scene, 0.8F, 0, 0);
    Vec corner = {0}, sides[] = {across, upward, times(across, -1), times(upward, -1)};
    for (int i = 0; i < 4; corner = plus(corner, sides[i++]))
        add_shape(&scene, SHAPE_FRUSTUM, heading(corner, sides[i]), xyz(1, 0.01, 0.01), red);
    Patch square = red_patch(&scene, SMALL);
    CHECK_NEAR(box_size(square.box).x, 106, 2);
    CHECK_NEAR(box_size(square.box).y, 106, 2);
    Texture picture = picture_of(&scene, SMALL);
    CHECK(pixel_at(&picture, 80, 60)[2] == 255 && pixel_at(&picture, 80, 119)[2] == 255);
    free(picture.rgba);
    scene_free(&scene);
}

// How much brighter the left of a ball is than its right.
static int left_over_right(const Scene *scene, int *left) {
    Texture picture = picture_of(scene, FRONT);
    *left = pixel_at(&picture, 40, 55)[1];
    int right = pixel_at(&picture, 120, 55)[1];
    free(picture.rgba);
    return *left - right;
}

static void lamps_light_the_picture(void) {
    Scene scene = {0};
    add_shape(&scene, SHAPE_SPHERE, heading((Vec){0}, UP), xyz(1, 0, 0), add_rgb(&scene, 0.7F, 0.7F, 0.7F));
    int sunlit, dim, bright;
    CHECK(left_over_right(&scene, &sunlit) > 30);
    Lamp *lamp = add_lamp(&scene, LAMP_POINT, xyz(5, 0, 1), UP, 1e-3F);
    CHECK(left_over_right(&scene, &dim) < -30);
    lamp->power = 1e6F;
    CHECK(left_over_right(&scene, &bright) < -30 && abs(bright - dim) <= 1);
    // A lamp that lights nothing leaves the job to the sun.
    lamp->at = heading((Vec){0}, UP);
    CHECK(left_over_right(&scene, &dim) > 30 && dim == sunlit);
    scene_free(&scene);
}

static void ground_gives_way(void) {
    Scene scene = {0};
    add_shape(&scene, SHAPE_SPHERE, heading(xyz(0, 0, 1.2), UP), xyz(1, 0, 0), add_rgb(&scene, 0, 0, 1));
    add_shape(&scene, SHAPE_PLANE, heading((Vec){0}, UP), UP, add_rgb(&scene, 1, 0, 0));
    Patch floor = red_patch(&scene, SMALL);
    CHECK(floor.count > 2000 && floor.box.low.y > 10);
    scene_free(&scene);
}

static void text_shows(void) {
    Scene scene = {0};
    add_shape(&scene, SHAPE_LABEL, heading(UP, UP), UP, add_rgb(&scene, 1, 0, 0));
    vec_push(&scene.labels, copy_string("Größe"));
    Patch text = red_patch(&scene, SMALL);
    CHECK(text.count > 50 && text.box.low.x >= 80 && box_size(text.box).x > 3 * box_size(text.box).y);
    scene.legend.title = copy_string("age"), scene.legend.high = 10;
    Texture picture = picture_of(&scene, SMALL);
    for (int end = 0; end < 2; end++) {
        float rgb[3];
        legend_color(end, rgb);
        for (int i = 0; i < 3; i++) CHECK_NEAR(pixel_at(&picture, 108, end ? 30 : 91)[i], 255 * rgb[i], 1);
    }
    free(picture.rgba);
    scene_free(&scene);
}

// The picture is higher than one band of rows.
static void same_file_on_any_threads(void) {
    Scene scene = {0};
    add_canopy(&scene, &(Stream){1}, 20000, xyz(0, 0, 1), 0.03, add_rgb(&scene, 0.2F, 0.6F, 0.1F));
    add_odd_shapes(&scene);
    RenderOptions options = {.width = 90, .height = 300, .samples = 3, .threads = 1};
    Texture picture = picture_of(&scene, options), read;
    Text error = {0}, bytes = {0};
    options.threads = 5;
    CHECK(write_png(&scene, &options, "picture.png", &error) &&
          read_file("picture.png", 1 << 20, &bytes, &error));
    CHECK(decode_image(bytes.at, bytes.count, &read, &error) && read.width == 90 && read.height == 300);
    CHECK(memcmp(read.rgba, picture.rgba, 4 * 90 * 300) == 0);
    CHECK(!decode_image(bytes.at, bytes.count / 2, &read, &error) && strstr(text_string(&error), "damaged"));
    CHECK(!write_png(&scene, &options, "missing/picture.png", &error));
    free(picture.rgba), free(read.rgba);
    vec_free(&error), vec_free(&bytes);
    scene_free(&scene);
}

static void check_refused(RenderOptions options, const char *cause) {
    Text error = {0};
    CHECK(!render(&(Scene){0}, &options, &(Texture){0}, &error) && strstr(text_string(&error), cause));
    vec_free(&error);
}

static void images(void) {
    uint8_t rgba[] = {10, 10, 10, 255, 200, 200, 200, 7};
    Text bytes = {0}, error = {0};
    Texture read;
    GreyImage heights;
    encode_png(&(Texture){2, 1, rgba}, &bytes);
    CHECK(decode_image(bytes.at, bytes.count, &read, &error) && memcmp(read.rgba, rgba, sizeof rgba) == 0);
    CHECK(decode_grey_image(bytes.at, bytes.count, &heights, &error));
    CHECK(heights.levels[0] == 10 * 257 && heights.levels[1] == 200 * 257);
    free(read.rgba), free(heights.levels);

    uint8_t bmp[58] = {
        'B', 'M', 58, [10] = 54, [14] = 40, [18] = 1, [22] = 1, [26] = 1, [28] = 24, [54] = 3, 2, 1};
    CHECK(decode_image(bmp, sizeof bmp, &read, &error) && memcmp(read.rgba, "\1\2\3\xff", 4) == 0);
    free(read.rgba);
    bmp[19] = bmp[23] = 100;
    CHECK(!decode_image(bmp, sizeof bmp, &read, &error) && strstr(text_string(&error), "limit"));
    CHECK(!decode_image("leaf", 4, &read, &error) && strstr(text_string(&error), "not a PNG"));
    vec_free(&bytes), vec_free(&error);
}

int main(void) {
    framing(1e-3, xyz(1000, 0, 0));
    framing(1e5, (Vec){0});
    camera_goes_round();
    thin_things_show(SHAPE_FRUSTUM, xyz(100, 1e-5, 0));
    thin_things_show(SHAPE_LINE, UP);
    thin_things_show(SHAPE_POINT, UP);
    flat_figure(xyz(0.6, 0.8, 0), UP);
    flat_figure(xyz(1, 0, 0), xyz(0, 1, 0));
    lamps_light_the_picture();
    ground_gives_way();
    text_shows();
    same_file_on_any_threads();
    free(picture_of(&(Scene){0}, (RenderOptions){.width = 1, .height = 1}).rgba);
    check_refused((RenderOptions){.width = 8193, .height = 1}, "width must be from 1 to 8192");
    check_refused((RenderOptions){.zoom = NAN}, "zoom");
    images();
}
