// Prints each sensor's daylight autonomy:
// daylight_c '{"files": {"models": ["room.json"], "weather": "site.epw"}}' ['{"plugin": "tabular"}']
#include <fanlight.h>
#include <stdio.h>

int main(int argc, char **argv) {
  FanlightSession *session = NULL;
  FanlightResults *results = NULL;
  FanlightSensors sensors;
  const double *da;
  int failed = fanlight_session_open(argc > 1 ? argv[1] : NULL, 0, &session) ||
               fanlight_session_run(session, argc > 2 ? argv[2] : NULL, NULL, NULL, &results) ||
               fanlight_results_sensors(results, &sensors) || fanlight_results_metric(results, "da", &da);
  if (failed) {
    fprintf(stderr, "error: %s\n", fanlight_last_error());
  } else {
    for (size_t sensor = 0; sensor < sensors.count; sensor++) printf("%.17g\n", da[sensor]);
  }
  fanlight_results_free(results);
  fanlight_session_free(session);
  return failed;
}
