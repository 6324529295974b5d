// Adds a skylight to room.json and follows the result as it is refined:
// skylight '{"files": {"models": ["room.json"], "weather": "site.epw"}}'
#include <cstdio>
#include <fanlight/fanlight.hpp>
#include <numeric>

static void report(const fanlight::Results& results) {
  const auto da = results.metric("da");
  const double mean = std::accumulate(da.begin(), da.end(), 0.0) / da.size();
  std::printf("%s mean DA %.1f\n", results.is_final() ? "final" : "rough", mean);
}

int main(int argc, char** argv) {
  fanlight::Session session(argc > 1 ? argv[1] : "");
  report(session.run());

  const double corners[] = {1, 4, 3, 3, 4, 3, 3, 5, 3, 1, 5, 3};
  const std::uint32_t triangles[] = {0, 1, 2, 0, 2, 3};
  session.edit("", {{R"({"id": "skylight", "role": "glazing"})", {corners, 12}, {triangles, 6}}});
  report(session.run(R"({"progressive": true})", {nullptr, report}));

  try {
    session.run("", {[](float) { return false; }, nullptr});
  } catch (const fanlight::Cancelled&) {
    std::puts("a callback cancelled the last run");
  }
}
