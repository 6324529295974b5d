// Prints each sensor's daylight autonomy:
// daylight_cpp '{"files": {"models": ["room.json"], "weather": "site.epw"}}' ['{"plugin": "tabular"}']
#include <cstdio>
#include <fanlight/fanlight.hpp>

int main(int argc, char** argv) try {
  fanlight::set_worker_folder(WORKER_FOLDER);
  fanlight::Session session(argc > 1 ? argv[1] : "");
  const fanlight::Results results = session.run(argc > 2 ? argv[2] : "");
  for (const double da : results.metric("da")) std::printf("%.17g\n", da);
} catch (const fanlight::Error& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
