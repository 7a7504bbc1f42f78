#include "studies/offload/study.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "studies/offload/csv.hpp"
#include "studies/offload/views.hpp"
#include "views/json/json_values.hpp"

namespace clsweep::offload {
namespace {

Figure figure_of(std::string_view kind, Inputs files, const DeviceFilter& wanted) {
  std::vector<Finding> findings = content_of<Finding>(files);
  std::erase_if(findings, [&](const Finding& finding) {
    return !finding.conclusion || !wanted(finding.survey.stamp.source());
  });
  if (findings.empty())
    throw InputError(
        fmt::format("--kind {} needs a file of 'clsweep offload' with an ok job of a chosen device", kind));
  return kind == "time" ? time_figure(findings) : break_even_figure(findings);
}

std::string text_of(Inputs files) {
  return join(texts_of(content_of<Finding>(files), offload_text), "\n");
}

Json json_of(Inputs files) {
  Json list = Json::array();
  for (const Finding& finding : content_of<Finding>(files)) {
    list.push_back(source_json(finding.survey.stamp.source()));
    list.back().update(finding_json(finding));
  }
  return list;
}

// The transfers' rates, and each job that gave no figures.
std::vector<Row> gated_rows_of(Inputs files) {
  std::vector<Row> rows;
  for (const auto& [survey, conclusion] : content_of<Finding>(files)) {
    const SeriesFacts job{survey.stamp.origin, {.kernel = std::string{name(survey.job.workload)}}};
    if (!conclusion)
      rows.push_back({.series = std::make_shared<SeriesFacts>(job),
                      .status = survey.status,
                      .detail = std::make_shared<RowDetail>(RowDetail{.note = survey.note})});
    for (const Transfer& transfer : survey.transfers) {
      const WorkKey work{.kernel = fmt::format("{} {}", name(transfer.memory), name(transfer.direction)),
                         .array = transfer.size};
      if (transfer.rate())
        rows.push_back({.series = std::make_shared<SeriesFacts>(SeriesFacts{job.origin, work}),
                        .bandwidth = transfer.rate()});
    }
  }
  return rows;
}

}  // namespace

Study study() {
  return {.command = offload_command(),
          .file = offload_file(),
          .subject = "Offloading to",
          .figures = {"time", "break-even"},
          .figure = figure_of,
          .section = [](Inputs files,
                        SeriesSpan /*sweeps*/) { return offload_section(content_of<Finding>(files)); },
          .text = text_of,
          .json = json_of,
          .gated_rows = gated_rows_of};
}

}  // namespace clsweep::offload
