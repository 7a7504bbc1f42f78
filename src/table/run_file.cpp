#include "table/run_file.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"

namespace clsweep {
namespace {

bool has_content(const std::filesystem::path& csv) {
  std::error_code missing;
  return std::filesystem::file_size(csv, missing) > 0 && !missing;
}

bool record_is_foreign(const std::filesystem::path& csv) {
  std::error_code unreachable;
  return std::filesystem::exists(record_path(csv), unreachable) && !read_run_record(csv);
}

}  // namespace

void prepare_run_output(RunOutput& output) {
  const Overwrite overwrite = output.opening == Opening::refuse ? Overwrite::refuse : Overwrite::allow;
  prepare_output(output.csv, overwrite);
  if (output.record == RecordNeed::where_free)
    return;
  if (output.opening == Opening::resume && record_is_foreign(output.csv))
    throw InputError(fmt::format("{} is not the record of a clsweep run; move it aside",
                                 record_path(output.csv).string()));
  prepare_output(record_path(output.csv), overwrite);
  if (output.opening != Opening::resume || !has_content(output.csv))
    return;
  const Json earlier = record_to_resume(output.csv, output.plans);
  for (std::size_t i = 0; i < output.plans.size(); ++i) {
    const std::vector<std::uint64_t> sizes = earlier["devices"][i]["array_bytes"];
    output.plans[i].array_sizes = std::vector<Bytes>(sizes.begin(), sizes.end());
  }
}

RunFile::RunFile(const RunOutput& output, const Cells& header, const std::string& command_line)
    : csv_(output.csv), file_(csv_), columns_(header.size()) {
  // Only now, under the lock, can no other run get in between looking and writing.
  if (has_content(csv_) && output.opening == Opening::refuse)
    throw InputError(
        fmt::format("{} exists; choose another name, or replace it with --force", csv_.string()));
  if (has_content(csv_) && output.opening == Opening::resume) {
    record_ = record_to_resume(csv_, output.plans);
    take_up_earlier_run(header);
    save(Completion::unfinished);
    return;
  }
  if (output.record == RecordNeed::where_free && record_is_foreign(csv_))
    notice(
        fmt::format("{} is another file, so this run leaves no record there.", record_path(csv_).string()));
  else
    record_ = new_record(command_line, output.plans);
  // In this order a crash never leaves rows beside the record of another run.
  file_.truncate(Bytes{0});
  save(Completion::unfinished);
  file_.append(join(header, ",") + "\n");
}

void RunFile::take_up_earlier_run(const Cells& header) {
  earlier_text_ = read_file(csv_, max_csv_size);
  earlier_text_.resize(earlier_text_.rfind('\n') + 1);  // A power cut can leave part of a row.
  CsvRecords lines{earlier_text_};
  const Cells found = lines.next() ? split(lines.text(), ",") : Cells{};
  // Later releases only add columns after `note`.
  if (std::ranges::count(found, "note") == 0 || std::ranges::mismatch(found, header).in1 != found.end())
    throw InputError(
        fmt::format("cannot resume {}: its header has been changed; choose another output", csv_.string()));
  columns_ = found.size();
  file_.truncate(Bytes{earlier_text_.size()});
  while (lines.next())
    row_count_ += lines.cells().size() > 1 ? 1U : 0U;
}

void RunFile::add(std::size_t device, std::span<const Cells> rows, std::span<const Seconds> samples) {
  const std::lock_guard lock{mutex_};
  std::string text;
  for (const Cells& row : rows)
    text.append(join(std::span{row}.first(columns_), ",")).append("\n");
  file_.append(text);
  row_count_ += rows.size();
  if (!record_ || samples.empty())
    return;
  Json nanoseconds;
  for (const Seconds sample : samples)
    nanoseconds.push_back(std::chrono::round<std::chrono::nanoseconds>(sample).count());
  (*record_)["devices"][device]["samples"].push_back({{"row", row_count_}, {"nanoseconds", nanoseconds}});
  // The record is rewritten whole, so less often as it grows.
  if (since_save_.elapsed() > std::max(Seconds{2}, save_cost_ * 100))
    save_record();
}

void RunFile::save(Completion completion) {
  const std::lock_guard lock{mutex_};
  if (!record_)
    return;
  (*record_)["finished"] = completion == Completion::finished;
  save_record();
}

void RunFile::save_record() {
  since_save_ = {};
  replace_file(record_path(csv_), json_text(*record_, JsonLayout::narrow) + "\n");
  save_cost_ = since_save_.elapsed();
}

}  // namespace clsweep
