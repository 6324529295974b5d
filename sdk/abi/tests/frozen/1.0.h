// ABI 1.0 as released, without its comments. This file never changes.
#pragma once
#include <stddef.h>
#include <stdint.h>
#define FL_LIGHT_EXTENSION "fanlight.light/1"
#define FL_RAYS_EXTENSION "fanlight.rays/1"
#define FL_ROOMS_EXTENSION "fanlight.rooms/1"
#define FL_ABI_MAJOR 1
#define FL_ABI_MINOR 0
#define FL_OK 0
#define FL_FAILED 1
#define FL_CANCELLED 2
#define FL_ERROR 0
#define FL_WARNING 1
#define FL_PATCH_COUNT 146
#define FL_NONE 4294967295
#define FL_ROLE_OTHER 0
#define FL_ROLE_WALL 1
#define FL_ROLE_FLOOR 2
#define FL_ROLE_CEILING 3
#define FL_ROLE_ROOF 4
#define FL_ROLE_GLAZING 5
#define FL_ROLE_FRAME 6
#define FL_ROLE_DOOR 7
#define FL_ROLE_SHADE 8
#define FL_ROLE_CONTEXT 9
#define FL_ROLE_TERRAIN 10
#define FL_ROLE_TREE 11
#define FL_ROLE_MASS 12
#define FL_ROLE_FURNITURE 13
#define FL_OPAQUE 0
#define FL_GLASS 1
#define FL_TRANSLUCENT 2
#define FL_PROGRESSIVE 1
#define FL_BY_WINDOW_GROUP 2
#define FL_NUMBER 0
#define FL_TEXT 1
#define FL_TIME 2
#define FL_FLAG 3
typedef struct {
  const char *bytes;
  size_t length;
} FlText;
typedef struct {
  void *context;
  void (*run)(void *context, size_t index);
} FlJob;
typedef struct {
  FlText name;
  FlText unit;
  uint32_t kind;
  const double *numbers;
  const double *utc_offsets_s;
  const FlText *texts;
} FlColumn;
typedef struct {
  const FlColumn *columns;
  size_t column_count;
  size_t row_count;
} FlTable;
typedef struct {
  size_t struct_size;
  const void *context;
  size_t thread_budget;
  void (*parallel_for)(const void *context, size_t count, FlJob job);
  void (*progress)(const void *context, float fraction);
  uint32_t (*is_cancelled)(const void *context);
  void (*message)(const void *context, uint32_t level, FlText text);
  int32_t (*put_table)(const void *context, FlText name, const FlTable *table);
  int32_t (*put_file)(const void *context, FlText name, const uint8_t *bytes, size_t length);
  const void *(*extension)(const void *context, FlText id);
} FlHost;
typedef struct {
  FlText name;
  uint32_t kind;
  double number;
  FlText text;
} FlSetting;
typedef struct {
  uint64_t seed;
  uint64_t geometry_revision;
  float north_deg;
  float ground_reflectance;
  float error_scale;
  uint32_t flags;
  float da_lux;
  float udi_min_lux;
  float udi_max_lux;
  float ase_lux;
} FlConditions;
typedef struct {
  uint32_t vertices[3];
  uint32_t surface;
} FlTriangle;
typedef struct {
  uint32_t role;
  uint32_t kind;
  float reflectance_up;
  float reflectance_down;
  float reflectance_side;
  float specular_reflectance;
  float direct_transmittance;
  float diffuse_transmittance;
  uint32_t window_group;
} FlSurface;
typedef struct {
  uint32_t first_ring;
  uint32_t ring_count;
  float floor_z_m;
  float height_m;
  float area_m2;
} FlRoom;
typedef struct {
  uint32_t first_point;
  uint32_t point_count;
} FlRing;
typedef struct {
  float position_m[3];
  float direction[3];
  uint32_t room;
} FlSensor;
typedef struct {
  float hour_of_year;
  float sun_direction[3];
  float direct_normal_lux;
  float diffuse_horizontal_lux;
  float direct_normal_w_m2;
  float diffuse_horizontal_w_m2;
} FlHour;
typedef struct {
  FlConditions conditions;
  const float (*vertices_m)[3];
  size_t vertex_count;
  const FlTriangle *triangles;
  size_t triangle_count;
  const FlSurface *surfaces;
  size_t surface_count;
  const FlRoom *rooms;
  size_t room_count;
  const FlRing *rings;
  size_t ring_count;
  const float (*ring_points_m)[3];
  size_t ring_point_count;
  const FlSensor *sensors;
  size_t sensor_count;
  const FlHour *hours;
  size_t hour_count;
} FlStudy;
typedef struct {
  uint16_t abi_major;
  uint16_t abi_minor;
  size_t struct_size;
  const void *rust_layout;
  FlText (*manifest)(void);
  int32_t (*create)(const FlHost *host,
                    const FlSetting *settings,
                    size_t setting_count,
                    void **instance);
  void (*destroy)(void *instance);
  int32_t (*analyze)(void *instance, const FlHost *host, const FlStudy *study);
  int32_t (*predict)(void *instance, const FlHost *host, const FlTable *table);
  int32_t (*finish)(void *instance, const FlHost *host);
  const void *(*extension)(FlText id);
} FlEntry;
typedef struct {
  uint32_t hour;
  float fraction;
} FlSunHit;
typedef struct {
  const uint32_t *sensors;
  size_t sensor_count;
  const uint32_t *groups;
  size_t group_count;
  const float *direct;
  const float *reflected;
  const uint32_t *sun_ends;
  const FlSunHit *sun;
  size_t sun_count;
  const float *relative_errors;
} FlLight;
typedef struct {
  int32_t (*put_light)(const void *context, const FlLight *light);
  void (*publish)(const void *context);
} FlLightExtension;
typedef struct {
  float origin_m[3];
  float direction[3];
} FlRay;
typedef struct {
  uint32_t triangle;
  float distance_m;
  float transmittance;
} FlHit;
typedef struct {
  int32_t (*cast)(const void *context, const FlRay *rays, FlHit *hits, size_t count);
} FlRaysExtension;
typedef struct {
  int32_t (*decline)(const void *context, uint32_t room, FlText reason);
} FlRoomsExtension;
#ifdef _WIN32
#define FL_EXPORT __declspec(dllexport)
#else
#define FL_EXPORT __attribute__((visibility("default")))
#endif
#ifdef __cplusplus
#define FL_LITERAL(text) (FlText{"" text, sizeof(text) - 1})
#else
#define FL_LITERAL(text) ((FlText){"" text, sizeof(text) - 1})
#endif
#ifdef __cplusplus
extern "C"
#endif
FL_EXPORT const FlEntry *fanlight_plugin(void);
