// Prints each sensor's daylight autonomy, then adds a skylight and follows the result as it is refined:
// daylight_cpp '{"files": {"models": ["room.json"], "weather": "site.epw"}}'
#include <cstdio>
#include <fanlight/fanlight.hpp>
#include <numeric>

static void report(const fanlight::Results& results) {
  const auto da = results.metric("da");
  const double mean = std::accumulate(da.begin(), da.end(), 0.0) / da.size();
  std::fprintf(stderr, "%s mean DA %.1f%%\n", results.is_final() ? "final" : "rough", mean);
}

int main(int argc, char** argv) try {
  fanlight::set_worker_folder(WORKER_FOLDER);
  fanlight::Session session(argc > 1 ? argv[1] : "");
  const fanlight::Results before = session.run();
  for (const double da : before.metric("da")) std::printf("%.17g\n", da);
  report(before);

  const double corners[] = {1, 4, 3, 3, 4, 3, 3, 5, 3, 1, 5, 3};
  const std::uint32_t triangles[] = {0, 1, 2, 0, 2, 3};
  session.edit("", {{R"({"id": "skylight", "role": "glazing"})", {corners, 12}, {triangles, 6}}});
  try {
    session.run("", {[](float) { return false; }, nullptr});
  } catch (const fanlight::Cancelled&) {
    std::fprintf(stderr, "a callback cancelled one run\n");
  }
  report(session.run(R"({"progressive": true})", {nullptr, report}));
} catch (const fanlight::Error& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
