#pragma once

#include "analysis/findings/findings.hpp"

namespace clsweep {

// Of all variants of the work's kernel on its device and arrays: the fewest work-items that reach a
// bandwidth.
inline std::optional<Pick> fewest_work_items(SeriesSpan all, const DeviceKey& source, const WorkKey& work,
                                             Gbps bandwidth) {
  std::optional<Pick> fewest;
  for (const Series& series : series_of(all, source))
    if (series.work.kernel == work.kernel && series.work.type == work.type && series.work.array == work.array)
      if (const auto need = need_for(series.points, bandwidth);
          need && (!fewest || need->fewest_work_items.launch < fewest->point.launch))
        fewest = {&series, need->fewest_work_items};
  return fewest;
}

}  // namespace clsweep
