// The sky component of the daylight factor: the light that reaches a sensor straight from an overcast sky.

#include <math.h>
#include <stdlib.h>

#include "fanlight_plugin.h"

enum { RAY_COUNT = 1024 };

// What lives from `create` to `destroy`.
typedef struct {
    // Spread evenly over the sky.
    float directions[RAY_COUNT][3];
} Instance;

// What the jobs of one call share.
typedef struct {
    const Instance *instance;
    const FlHost *host;
    const FlRaysExtension *rays;
    const FlStudy *study;
    double *percents;
} Work;

static FlText manifest(void) {
    return FL_LITERAL("{\"format_version\": 1, \"id\": \"my-plugin\", \"version\": \"0.1.0\", \"takes\": \"scene\","
                      " \"description\": \"The sky component of the daylight factor\", \"licence\": \"MIT\"}");
}

static int32_t fail(const FlHost *host, FlText cause) {
    host->message(host->context, FL_ERROR, cause);
    return FL_FAILED;
}

static int32_t create(const FlHost *host, const FlSetting *settings, size_t setting_count, void **created) {
    (void)settings, (void)setting_count;
    Instance *instance = malloc(sizeof *instance);
    if (!instance) return fail(host, FL_LITERAL("out of memory"));
    for (int i = 0; i < RAY_COUNT; i++) {
        double up = (i + 0.5) / RAY_COUNT, out = sqrt(1 - up * up), golden_angle = 2.39996322972865;
        instance->directions[i][0] = (float)(out * cos(i * golden_angle));
        instance->directions[i][1] = (float)(out * sin(i * golden_angle));
        instance->directions[i][2] = (float)up;
    }
    *created = instance;
    return FL_OK;
}

static void answer_sensor(void *context, size_t index) {
    const Work *work = context;
    const FlHost *host = work->host;
    const FlSensor *sensor = &work->study->sensors[index];
    if (host->is_cancelled(host->context)) return;

    FlRay rays[RAY_COUNT];
    FlHit hits[RAY_COUNT];
    for (int i = 0; i < RAY_COUNT; i++) {
        for (int axis = 0; axis < 3; axis++) {
            rays[i].origin_m[axis] = sensor->position_m[axis];
            rays[i].direction[axis] = work->instance->directions[i][axis];
        }
    }
    // The host remembers what it refused, and fails the whole call.
    if (work->rays->cast(host->context, rays, hits, RAY_COUNT) != FL_OK) return;

    double inside = 0, outside = 0;
    for (int i = 0; i < RAY_COUNT; i++) {
        const float *to = rays[i].direction, *facing = sensor->direction;
        // The CIE overcast sky is three times as bright overhead as at the horizon.
        double luminance = 1 + 2 * to[2], cosine = to[0] * facing[0] + to[1] * facing[1] + to[2] * facing[2];
        inside += luminance * fmax(cosine, 0) * hits[i].transmittance;
        outside += luminance * to[2];
    }
    work->percents[index] = 100 * inside / outside;
}

static int32_t analyze(void *instance, const FlHost *host, const FlStudy *study) {
    const FlRaysExtension *rays = host->extension(host->context, FL_LITERAL(FL_RAYS_EXTENSION));
    if (!rays) return fail(host, FL_LITERAL("this host casts no rays"));
    Work work = {instance, host, rays, study, calloc(study->sensor_count + 1, sizeof(double))};
    if (!work.percents) return fail(host, FL_LITERAL("out of memory"));

    host->parallel_for(host->context, study->sensor_count, (FlJob){&work, answer_sensor});

    FlColumn column = {
        .name = FL_LITERAL("sky_component"), .unit = FL_LITERAL("%"), .kind = FL_NUMBER, .numbers = work.percents};
    FlTable table = {.columns = &column, .column_count = 1, .row_count = study->sensor_count};
    int32_t status = host->is_cancelled(host->context) ? FL_CANCELLED : host->put_table(host->context, FL_LITERAL(""), &table);
    free(work.percents);
    return status;
}

const FlEntry *fanlight_plugin(void) {
    static const FlEntry entry = {
        .abi_major = FL_ABI_MAJOR,
        .abi_minor = FL_ABI_MINOR,
        .struct_size = sizeof(FlEntry),
        .manifest = manifest,
        .create = create,
        .destroy = free,
        .analyze = analyze,
    };
    return &entry;
}
