#include "files/loader.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"

namespace clsweep {
namespace {

void read_into(Input& file, std::string text, std::span<const FileKind> kinds, const Import& import) {
  CsvTable table{file.name, std::move(text), kinds, import};
  if (table.kind().read == nullptr)
    throw InputError(fmt::format("{} holds results of 'clsweep {}'; give a file from 'clsweep {}'", file.name,
                                 table.kind().command, kinds.front().command));
  table.kind().read(table, file);
  file.kind = table.kind().command;
  if (table.cut_short())
    file.completion = Completion::unfinished;
  for (const auto& [stated, origin] : file.origins)
    origin->completion = file.completion;
  file.warnings = table.warnings();
  std::ranges::for_each(file.warnings, warn);
}

// The path itself, unless it is a folder with results in it.
std::vector<std::filesystem::path> files_named_by(const std::filesystem::path& path,
                                                  std::span<const FileKind> kinds) {
  std::vector<std::filesystem::path> files{path};
  std::string_view command;
  for (const FileKind& kind : kinds) {
    if (std::error_code unreachable; kind.read == nullptr || kind.name_in_folder.empty() ||
                                     !std::filesystem::exists(path / kind.name_in_folder, unreachable))
      continue;
    if (std::exchange(command, kind.command) != kind.command)
      files.clear();
    files.push_back(path / kind.name_in_folder);
  }
  return files;
}

[[noreturn]] void refuse_folder(const std::filesystem::path& folder, std::span<const FileKind> kinds) {
  std::vector<std::string_view> names;
  for (std::string_view command; const FileKind& kind : kinds)
    if (kind.read != nullptr && !kind.name_in_folder.empty() &&
        std::exchange(command, kind.command) != kind.command)
      names.push_back(kind.name_in_folder);
  throw InputError(
      fmt::format("{} is a folder with no {}; give a folder that 'clsweep profile' wrote, or name CSV files",
                  folder.string(), join(names, " or ")));
}

Input read_input(const std::filesystem::path& path, std::span<const FileKind> kinds, Unreadable unreadable,
                 const Import& import, bool among_others) {
  Input blank{.name = path.string(), .folder = path.parent_path(), .run = read_run_record(path)};
  blank.completion = blank.run ? blank.run->completion : Completion::finished;
  if (among_others)
    blank.anonymous_points.emplace();
  try {
    if (std::error_code unreachable; std::filesystem::is_directory(path, unreachable))
      refuse_folder(path, kinds);
    Input file = blank;
    read_into(file, read_file(path, max_csv_size), kinds, import);
    return file;
  } catch (const InputError& error) {
    if (unreadable == Unreadable::refuse)
      throw;
    blank.error = error.what();
    return blank;
  }
}

void tell_anonymous_runs_apart(std::vector<Input>& files) {
  std::map<std::size_t, std::size_t> holders;
  for (Input& file : files) {
    std::vector<std::size_t>& points = file.anonymous_points.value();
    std::ranges::sort(points);
    for (std::size_t i = 0; i < points.size(); ++i)
      holders[points[i]] += i == 0 || points[i] != points[i - 1] ? 1U : 0U;
  }
  for (Input& file : files) {
    const auto shared =
        std::ranges::count_if(*file.anonymous_points, [&](std::size_t point) { return holders[point] > 1; });
    if (static_cast<std::size_t>(shared) * 2 > file.row_count || file.row_count == 0)
      lend_host_name(file, file.name);
    file.anonymous_points.reset();
  }
}

}  // namespace

std::vector<Input> load(std::span<const std::filesystem::path> paths, std::span<const FileKind> kinds,
                        Unreadable unreadable, const Import& import) {
  std::vector<Input> files;
  for (const std::filesystem::path& path : paths) {
    std::vector<Input> its_files;
    for (const std::filesystem::path& file : files_named_by(path, kinds))
      its_files.push_back(read_input(file, kinds, unreadable, import, paths.size() > 1));
    // A run may have had nothing to put in one of its files.
    if (std::ranges::any_of(its_files, &Input::row_count))
      std::erase_if(its_files, [](const Input& file) { return file.row_count == 0 && file.error.empty(); });
    std::ranges::move(its_files, std::back_inserter(files));
  }
  if (paths.size() > 1)
    tell_anonymous_runs_apart(files);
  return files;
}

Input load_text(const std::string& name, std::string text, std::span<const FileKind> kinds) {
  Input file{.name = name};
  read_into(file, std::move(text), kinds, {});
  return file;
}

void lend_host_name(Input& file, const std::string& file_name) {
  const auto lend = [&](DeviceKey& key) {
    if (key.host.empty())
      key.host = std::filesystem::path{file_name}.replace_extension().string();
  };
  for (const auto& [stated, origin] : file.origins)
    lend(origin->source);
  if (file.run)
    std::ranges::for_each(file.run->devices, lend);
}

std::vector<std::string> stamp_cells(const Stamp& stamp) {
  const Origin& origin = *stamp.origin;
  return {csv_cell(csv_format),
          csv_cell(stamp.time),
          csv_cell(origin.source.host),
          csv_cell(origin.source.device),
          csv_cell(origin.source.device_id),
          csv_cell(origin.platform),
          csv_cell(origin.driver)};
}

StampReader::StampReader(CsvTable& table, Input& input)
    : table_(table), input_(input), nameless_device_(std::filesystem::path{input.name}.stem().string()) {
  for (const std::string_view name : stamp_columns)
    columns_.push_back(table.column(name));
}

Stamp StampReader::read(const std::function<std::string()>& key) {
  const auto text = [&](std::size_t column) { return table_.text(columns_[column]); };
  Origin stated{{text(2), text(3), text(4)}, text(5), text(6)};
  const DeviceKey& source = stated.source;
  if (source.device.empty())
    stated.source.device = nameless_device_;
  std::shared_ptr<Origin>& origin = input_.origins[stated];
  if (!origin)
    origin = std::make_shared<Origin>(stated);

  ++input_.row_count;
  if (input_.anonymous_points && source.host.empty())
    input_.anonymous_points->push_back(
        std::hash<std::string>{}(source.device + '\n' + source.device_id + '\n' + key()));
  const std::string time = text(1);
  if (!time.empty() && (input_.first_time.empty() || time < input_.first_time))
    input_.first_time = time;
  input_.last_time = std::max(input_.last_time, time);
  return {time, origin};
}

}  // namespace clsweep
