#include "files/run_file.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"
#include "files/upgrade.hpp"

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

std::string csv_line(const Cells& cells) {
  return join(cells, ",") + "\n";
}

void prepare_run_output(RunOutput& output) {
  const Overwrite overwrite = output.opening == Opening::refuse ? Overwrite::refuse : Overwrite::allow;
  prepare_output(output.csv, overwrite);
  if (output.record == RecordNeed::where_free)
    return;
  prepare_unnamed_output(record_path(output.csv), overwrite);
  if (output.opening != Opening::resume || !has_content(output.csv))
    return;
  const Json earlier = record_to_resume(output.csv, output.plans);
  for (std::size_t i = 0; i < output.plans.size(); ++i) {
    const std::vector<std::uint64_t> sizes = earlier["devices"][i]["array_bytes"];
    output.plans[i].array_sizes = std::vector<Bytes>(sizes.begin(), sizes.end());
  }
}

RunFile::RunFile(const RunOutput& output, Header header, const std::string& command_line)
    : csv_(output.csv), file_(csv_), header_(std::move(header)) {
  // Only now, under the lock, can no other run get in between looking and writing.
  if (has_content(csv_) && output.opening == Opening::refuse)
    throw InputError(
        fmt::format("{} exists; choose another name, or replace it with --force", csv_.string()));
  if (has_content(csv_) && output.opening == Opening::resume) {
    record_ = record_to_resume(csv_, output.plans);
    take_up_earlier_run(record_->erase(outdated_key) > 0 ? output.plans.front().measured_otherwise : Cells{});
    save(Completion::unfinished);
    return;
  }
  if (output.record == RecordNeed::required)
    prepare_unnamed_output(record_path(csv_), Overwrite::allow);
  if (output.record == RecordNeed::where_free && record_is_foreign(csv_))
    notice(
        fmt::format("{} is another file, so this run leaves no record there.", record_path(csv_).string()));
  else
    record_ = new_record(command_line, output.plans);
  // In this order a crash never leaves rows beside the record of another run.
  file_.truncate(Bytes{0});
  save(Completion::unfinished);
  file_.append(whole_text());
}

void RunFile::take_up_earlier_run(const Cells& outdated_kernels) {
  std::string text = read_file(csv_, max_csv_size);
  text.resize(text.find_last_of("\r\n") + 1);  // A power cut can leave part of a row.
  CsvRecords records{text};
  const Cells found = records.next() ? split(records.text(), ",") : Cells{};
  if (!is_released_header(found, header_.names))
    throw InputError(
        fmt::format("cannot resume {}: its header has been changed; choose another output", csv_.string()));
  earlier_completion_ = record_->at("finished") == true ? Completion::finished : Completion::unfinished;

  if (!outdated_kernels.empty()) {
    notice(fmt::format(
        "An earlier release counted and checked {} in another way, so its points are measured again.",
        listed(outdated_kernels)));
    earlier_completion_ = Completion::unfinished;
  }
  const auto kernel = static_cast<std::size_t>(std::ranges::find(found, "kernel") - found.begin());
  std::map<std::size_t, std::pair<std::size_t, Json>> samples;
  for (std::size_t device = 0; device < record_->at("devices").size(); ++device)
    for (const Json& entry : (*record_)["devices"][device]["samples"])
      samples[entry.value("row", 0U)] = {device, entry.value("nanoseconds", Json{})};
  const auto status = static_cast<std::size_t>(std::ranges::find(found, "status") - found.begin());
  for (std::size_t row = 1; records.next(); row += records.cells().size() > 1 ? 1U : 0U) {
    if (records.cells().size() == 1 ||
        (kernel < records.cells().size() &&
         std::ranges::count(outdated_kernels, records.cells()[kernel].text) > 0))
      continue;
    Line line = line_from(upgraded_line(records, found, header_.names));
    std::tie(line.device, line.nanoseconds) = samples[row];
    // The row of a point that ended a process is added from outside, behind any that the point had.
    const bool failed =
        status < records.cells().size() && records.cells()[status].text == name(Status::failed);
    put(std::move(line), failed ? EarlierRow::is_replaced : EarlierRow::stays);
  }
  if (std::filesystem::file_size(csv_) != text.size() || whole_text() != text)
    file_.replace(whole_text());
}

RunFile::Line RunFile::line_from(std::string text) const {
  Line line{std::move(text)};
  CsvRecords record{line.text};
  record.next();
  for (const std::size_t key : header_.keys)
    if (key < record.cells().size())
      line.point.append(record.cells()[key].text).append("\n");
  return line;
}

void RunFile::put(Line line, EarlierRow earlier) {
  const auto place =
      earlier == EarlierRow::stays ? lines_.end() : std::ranges::find(lines_, line.point, &Line::point);
  (place == lines_.end() ? lines_.emplace_back() : *place) = std::move(line);
}

std::string RunFile::whole_text() const {
  std::string text = csv_line(header_.names);
  for (const Line& line : lines_)
    text += line.text;
  return text;
}

std::string RunFile::text() const {
  const std::lock_guard lock{mutex_};
  return whole_text();
}

void RunFile::add(std::size_t device, std::span<const NewRow> rows, EarlierRow earlier) {
  const std::lock_guard lock{mutex_};
  if (earlier == EarlierRow::stays)
    file_.append(join(texts_of(rows, [](const NewRow& row) { return csv_line(row.cells); }), ""));
  for (const NewRow& row : rows) {
    Line line = line_from(csv_line(row.cells));
    line.device = device;
    for (const Seconds sample : row.samples)
      line.nanoseconds.push_back(std::chrono::round<std::chrono::nanoseconds>(sample).count());
    put(std::move(line), earlier);
  }
  if (earlier == EarlierRow::is_replaced) {
    file_.replace(whole_text());
    save_record();  // Or a row would stand beside the samples of the one that it replaced.
  }
  // The record is rewritten whole, so less often as it grows.
  if (since_save_.elapsed() > std::max(Seconds{2}, save_cost_ * 100))
    save_record();
}

void RunFile::save(Completion completion) {
  const std::lock_guard lock{mutex_};
  if (record_)
    (*record_)["finished"] = completion == Completion::finished;
  save_record();
}

void RunFile::save_record() {
  since_save_ = {};
  if (!record_)
    return;
  for (Json& device : (*record_)["devices"])
    device["samples"].clear();
  for (std::size_t row = 0; row < lines_.size(); ++row)
    if (!lines_[row].nanoseconds.empty())
      (*record_)["devices"][lines_[row].device]["samples"].push_back(
          {{"row", row + 1}, {"nanoseconds", lines_[row].nanoseconds}});
  replace_file(record_path(csv_), json_text(*record_, JsonLayout::narrow) + "\n");
  save_cost_ = since_save_.elapsed();
}

}  // namespace clsweep
