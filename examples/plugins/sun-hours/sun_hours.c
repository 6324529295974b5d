// Hours of direct sun at each sensor, from the host's ray queries.

#include <stdlib.h>

#include "fanlight_plugin.h"

// Rays go to the host in batches: one call for many is far quicker than one each.
enum { BATCH = 512 };

typedef struct {
    const FlHost *host;
    const FlRaysExtension *rays;
    const FlStudy *study;
    // The hours in which the sun is up.
    const FlHour **daylit;
    size_t daylit_count;
    double *sun_hours, *possible_hours;
} Work;

static FlText manifest(void) {
    return FL_LITERAL("{\"format_version\": 1, \"id\": \"sun-hours\", \"version\": \"1.0.0\", \"takes\": \"scene\","
                      " \"description\": \"Hours of direct sun, by the weather and with no clouds\","
                      " \"licence\": \"MIT OR Apache-2.0\", \"physical\": true, \"needs_weather\": true}");
}

static int32_t create(const FlHost *host, const FlSetting *settings, size_t setting_count, void **instance) {
    (void)host, (void)settings, (void)setting_count;
    *instance = NULL;
    return FL_OK;
}

static void count_hours(void *context, size_t index) {
    const Work *work = context;
    const FlHost *host = work->host;
    const float *at = work->study->sensors[index].position_m, *facing = work->study->sensors[index].direction;
    for (size_t first = 0; first < work->daylit_count && !host->is_cancelled(host->context); first += BATCH) {
        const FlHour **hours = work->daylit + first;
        size_t count = work->daylit_count - first < BATCH ? work->daylit_count - first : BATCH;
        FlRay rays[BATCH];
        FlHit hits[BATCH];
        for (size_t i = 0; i < count; i++) {
            const float *sun = hours[i]->sun_direction;
            rays[i] = (FlRay){{at[0], at[1], at[2]}, {sun[0], sun[1], sun[2]}};
        }
        if (work->rays->cast(host->context, rays, hits, count) != FL_OK) return;
        for (size_t i = 0; i < count; i++) {
            const float *sun = hours[i]->sun_direction;
            float share = hits[i].transmittance * (sun[0] * facing[0] + sun[1] * facing[1] + sun[2] * facing[2]);
            work->possible_hours[index] += share > 0;
            work->sun_hours[index] += share * hours[i]->direct_normal_lux >= work->study->conditions.ase_lux;
        }
    }
}

static int32_t answer(Work *work) {
    const FlHost *host = work->host;
    const FlStudy *study = work->study;
    if (!work->rays || !work->daylit || !work->sun_hours || !work->possible_hours) {
        host->message(host->context, FL_ERROR, work->rays ? FL_LITERAL("out of memory") : FL_LITERAL("no ray queries"));
        return FL_FAILED;
    }
    for (size_t i = 0; i < study->hour_count; i++) {
        if (study->hours[i].sun_direction[2] > 0) work->daylit[work->daylit_count++] = &study->hours[i];
    }
    host->parallel_for(host->context, study->sensor_count, (FlJob){work, count_hours});
    if (host->is_cancelled(host->context)) return FL_CANCELLED;
    FlColumn columns[] = {
        {.name = FL_LITERAL("sun_hours"), .unit = FL_LITERAL("h"), .numbers = work->sun_hours},
        {.name = FL_LITERAL("possible_sun_hours"), .unit = FL_LITERAL("h"), .numbers = work->possible_hours},
    };
    return host->put_table(host->context, FL_LITERAL(""), &(FlTable){columns, 2, study->sensor_count});
}

static int32_t analyze(void *instance, const FlHost *host, const FlStudy *study) {
    (void)instance;
    Work work = {
        .host = host,
        .rays = host->extension(host->context, FL_LITERAL(FL_RAYS_EXTENSION)),
        .study = study,
        .daylit = calloc(study->hour_count + 1, sizeof(FlHour *)),
        .sun_hours = calloc(study->sensor_count + 1, sizeof(double)),
        .possible_hours = calloc(study->sensor_count + 1, sizeof(double)),
    };
    int32_t status = answer(&work);
    free(work.daylit);
    free(work.sun_hours);
    free(work.possible_hours);
    return status;
}

const FlEntry *fanlight_plugin(void) {
    static const FlEntry entry = {FL_ABI_MAJOR, FL_ABI_MINOR, sizeof(FlEntry), .manifest = manifest, .create = create,
                                  .analyze = analyze};
    return &entry;
}
