// Runs the plugin in a small host of its own, whose sky is open.

#undef NDEBUG
#include <assert.h>
#include <math.h>
#include <stdio.h>

#include "fanlight_plugin.h"

static double answers[2];

static void parallel_for(const void *context, size_t count, FlJob job) {
    for (size_t i = 0; i < count; i++) job.run(job.context, i);
}

static uint32_t is_cancelled(const void *context) { return 0; }

static int32_t put_table(const void *context, FlText name, const FlTable *table) {
    assert(table->row_count == 2);
    for (size_t i = 0; i < 2; i++) answers[i] = table->columns[0].numbers[i];
    return FL_OK;
}

static int32_t cast(const void *context, const FlRay *rays, FlHit *hits, size_t count) {
    for (size_t i = 0; i < count; i++) hits[i] = (FlHit){FL_NONE, INFINITY, 1};
    return FL_OK;
}

static const void *extension(const void *context, FlText id) {
    static const FlRaysExtension rays = {cast};
    return &rays;
}

int main(void) {
    FlHost host = {.struct_size = sizeof host, .thread_budget = 1, .parallel_for = parallel_for,
                   .is_cancelled = is_cancelled, .put_table = put_table, .extension = extension};
    FlSensor sensors[] = {{.direction = {0, 0, 1}}, {.direction = {1, 0, 0}}};
    FlStudy study = {.sensors = sensors, .sensor_count = 2};
    const FlEntry *plugin = fanlight_plugin();
    void *instance;
    assert(plugin->create(&host, NULL, 0, &instance) == FL_OK);
    assert(plugin->analyze(instance, &host, &study) == FL_OK);
    plugin->destroy(instance);
    // A floor gets all the light, and a wall two fifths.
    assert(fabs(answers[0] - 100) < 0.01 && fabs(answers[1] - 39.6) < 0.2);
    puts("ok");
}
