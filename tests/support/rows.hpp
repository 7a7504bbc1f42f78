#pragma once

// Rows and stamps for tests that need no file.

#include <map>

#include "point/row.hpp"

namespace clsweep {

inline Stamp stamp_of(const std::string& device, const std::string& host = "") {
  return {"2026-01-01T00:00:00Z", std::make_shared<Origin>(Origin{{host, device}})};
}

// Bandwidth by count of groups.
using Rates = std::map<std::uint64_t, double>;

struct CurveSetting {
  std::string device = "Model A";
  std::string host;
  WorkKey work{.kernel = "add", .array = GiB};
  GroupSize size{256};
  std::optional<Gbps> pin;
  std::optional<Share> half_width;  // Of each interval.
  Flags flags;
};

inline std::vector<Row> rows_of(const Rates& rates, const CurveSetting& setting = {}) {
  const auto series = std::make_shared<SeriesFacts>(
      SeriesFacts{stamp_of(setting.device, setting.host).origin, setting.work, std::nullopt, setting.pin});
  std::vector<Row> rows;
  for (const auto& [count, rate] : rates) {
    const Workgroups groups{count};
    rows.push_back({.series = series,
                    .launch = {groups * setting.size, groups, setting.size},
                    .bandwidth = Gbps{rate},
                    .flags = setting.flags});
    if (const auto half = setting.half_width)
      rows.back().interval = {Gbps{rate * (1 - half->value)}, Gbps{rate * (1 + half->value)}};
  }
  return rows;
}

inline std::vector<Row> operator+(std::vector<Row> first, const std::vector<Row>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Doubles with the groups up to `peak`, which 128 groups reach.
inline Rates doubling_rates(std::uint64_t most_groups = 4096, double peak = 1000) {
  Rates rates;
  for (std::uint64_t groups = 1; groups <= most_groups; groups *= 2)
    rates[groups] = peak * std::min(static_cast<double>(groups) * 0.008, 1.0);
  return rates;
}

}  // namespace clsweep
