#include "curves/results.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "point/sweep_csv.hpp"

namespace clsweep {

namespace {

Results loaded(std::span<const std::filesystem::path> paths, const Studies& studies, Accepted accepted,
               Unreadable unreadable) {
  std::vector<FileKind> kinds{sweep_file()};
  for (const Study& study : studies)
    kinds.push_back({study.file.command, study.file.telling_columns,
                     accepted == Accepted::any ? study.file.read : nullptr});
  Results results{load(paths, kinds, unreadable)};
  std::size_t row_count = 0;
  for (const Input& file : results.files)
    row_count += file.row_count;
  for (Input& file : results.files) {
    auto* rows = std::any_cast<std::vector<Row>>(&file.content);
    if (rows == nullptr)
      continue;
    if (results.rows.empty())
      results.rows.swap(*rows);
    results.rows.reserve(row_count);
    std::ranges::move(*rows, std::back_inserter(results.rows));
    file.content.reset();
  }
  for (const Study& study : studies)
    if (std::ranges::any_of(results.files, [&](const Input& file) {
          return file.kind == study.file.command && file.row_count > 0;
        }))
      results.studies.push_back(&study);
  return results;
}

bool is_bare_header(const Input& file) {
  return file.row_count == 0 && file.error.empty();
}

std::string no_rows_message(const Input& file) {
  return fmt::format("{} has a header but no rows; {}", file.name,
                     file.kind == sweep_file().command ? "finish its run with --resume" : "measure again");
}

std::vector<DeviceKey> devices_in(const Input& file) {
  std::vector<DeviceKey> devices = file.run ? file.run->devices : std::vector<DeviceKey>{};
  if (devices.empty())
    for (const auto& [stated, origin] : file.origins)
      devices.push_back(origin->source);
  return devices;
}

}  // namespace

Results read_results(std::span<const std::filesystem::path> paths, const Studies& studies, Accepted accepted,
                     Unreadable unreadable) {
  Results results = loaded(paths, studies, accepted, unreadable);
  for (const Input& file : results.files) {
    if (!file.error.empty() && !is_fleet(results))
      throw InputError(file.error);
    if (is_bare_header(file) && results.rows.empty() && results.studies.empty())
      throw InputError(no_rows_message(file));
    if (file.row_count == 0)
      warn(is_bare_header(file) ? no_rows_message(file) : "left out: " + file.error);
  }
  return results;
}

Results read_fleet(std::span<const std::filesystem::path> paths, const Studies& studies) {
  Results results = loaded(paths, studies, Accepted::sweeps, Unreadable::set_aside);
  std::map<DeviceKey, std::string> first_files;
  for (Input& file : results.files) {
    if (is_bare_header(file) && file.completion == Completion::finished)
      file.error = no_rows_message(file);
    for (const auto& [stated, origin] : file.origins)
      lend_host_name(file, first_files.try_emplace(origin->source, file.name).first->second);
    lend_host_name(file, file.name);
  }
  if (results.rows.empty() && unfinished_warnings(results).empty())
    throw InputError(join(unreadable_in(results), "\n"));
  return results;
}

std::vector<std::string> unreadable_in(const Results& results) {
  std::vector<std::string> errors;
  for (const Input& file : results.files)
    if (!file.error.empty())
      errors.push_back(file.error);
  return errors;
}

Completion completion_of(const Results& results) {
  return std::ranges::max_element(results.files, {}, &Input::completion)->completion;
}

std::vector<std::string> unfinished_warnings(const Results& results) {
  std::map<std::string_view, std::vector<std::string>> by_remedy;
  for (const Input& file : results.files)
    if (file.completion == Completion::unfinished)
      by_remedy[file.kind.empty() || file.kind == sweep_file().command ? "--resume measures them"
                                                                       : "--force measures all again"]
          .push_back(file.name);
  return texts_of(by_remedy, [](const auto& files) {
    return fmt::format("The run did not finish, so points are missing from {}. The same command with {}.",
                       listed(files.second), files.first);
  });
}

std::string warn_of_bad_rows(std::span<const Row> rows) {
  const auto wrong = std::ranges::count(rows, Status::wrong, &Row::status);
  const auto failed = std::ranges::count(rows, Status::failed, &Row::status);
  if (wrong + failed == 0)
    return "";
  std::string warning = fmt::format("Of {} points, {} gave a wrong result and {} failed; they are left out.",
                                    rows.size(), wrong, failed);
  warn(warning + " 'clsweep analyze' gives the reasons.");
  return warning;
}

bool is_fleet(const Results& results) {
  std::map<std::string, std::set<DeviceKey>> models;
  return std::ranges::any_of(results.rows, [&](const Row& row) {
    std::set<DeviceKey>& devices = models[row.source().device];
    devices.insert(row.source());
    return devices.size() >= 3;
  });
}

Fleet fleet_of(const Results& results, Share tolerance) {
  std::vector<DeviceKey> unfinished;
  for (const Input& file : results.files)
    if (file.completion == Completion::unfinished && (file.kind.empty() || file.kind == sweep_file().command))
      std::ranges::move(devices_in(file), std::back_inserter(unfinished));
  return survey_fleet(results.rows, unfinished, tolerance);
}

}  // namespace clsweep
