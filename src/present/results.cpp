#include "present/results.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace clsweep::present {

bool is_fleet(const Results& results) {
  std::map<std::string, std::set<DeviceKey>> models;
  return std::ranges::any_of(results.rows, [&](const Row& row) {
    std::set<DeviceKey>& devices = models[row.source.device];
    devices.insert(row.source);
    return devices.size() >= 3;
  });
}

analyze::Fleet fleet_of(const Results& results, Share tolerance) {
  std::vector<DeviceKey> unfinished;
  for (const ResultOrigin& origin : results.origins)
    unfinished.insert(unfinished.end(), origin.unfinished.begin(), origin.unfinished.end());
  return analyze::survey_fleet(results.rows, unfinished, tolerance);
}

}  // namespace clsweep::present
