#include <fanlight/fanlight.hpp>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <optional>

int main() {
  std::ios::sync_with_stdio(false);
  std::optional<fanlight::Session> session;
  std::optional<fanlight::Results> results;
  std::string loaded;
  for (std::string verb, argument; std::getline(std::cin, verb, '\t') && std::getline(std::cin, argument);) {
    double sum = 0;
    if (verb == "workers") fanlight::set_worker_folder(argument);
    if (verb == "open") session.emplace(argument);
    if (verb == "edit") session->edit(argument);
    if (verb == "run") results.emplace(session->run(argument)).summary();
    if (verb == "write") results->write(argument);
    if (verb == "load") loaded = argument;
    if (verb == "tool") fanlight::tool(loaded);
    if (verb == "close") results.reset(), session.reset();
    if (verb == "sum") {
      const auto values = results->metric(argument);
      sum = std::accumulate(values.begin(), values.end(), 0.0);
    }
    std::cout << std::setprecision(17) << sum << std::endl;
  }
}
