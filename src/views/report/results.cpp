#include "views/report/results.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "point/sweep_csv.hpp"
#include "views/text/summary.hpp"

namespace clsweep {

namespace {

Results loaded(std::span<const std::filesystem::path> paths, const Studies& studies, Accepted accepted,
               const Import& import, Unreadable unreadable) {
  std::vector<FileKind> kinds{named_in_folders(sweep_file(), "sweep.csv")};
  for (const Study& study : studies)
    append_to(kinds, study.files);
  if (accepted == Accepted::sweeps)
    for (FileKind& kind : std::span{kinds}.subspan(1))
      kind.read = nullptr;
  Results results{load(paths, kinds, unreadable, import)};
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
  for (const auto& renaming : import.kernels)
    if (std::ranges::none_of(results.rows, [&](const Row& row) {
          return equal_ignoring_case(row.work().kernel, renaming.second);
        }))
      warn(
          fmt::format("--rename finds no kernel called {}; a table with no such column needs --set kernel={}",
                      renaming.first, renaming.second));
  for (const Study& study : studies)
    if (std::ranges::any_of(results.files, [&](const Input& file) {
          return file.kind == study.command.name && file.row_count > 0;
        }))
      results.studies.push_back(&study);
  return results;
}

bool is_bare_header(const Input& file) {
  return file.row_count == 0 && file.error.empty();
}

// `profile` runs `tune` only on a program's kernels, whose data the next run captures anew.
bool is_of_a_program(const Input& file) {
  return file.run && file.run->measuring_command == "tune" &&
         file.run->command_line.starts_with("clsweep profile ");
}

std::string no_rows_message(const Input& file) {
  return fmt::format("{} has a header but no rows; {}", file.name,
                     file.kind == sweep_file().command && !is_of_a_program(file)
                         ? "finish its run with --resume"
                         : "measure again");
}

// A file may have been written on either system.
constexpr std::string_view folder_separators = "/\\";

bool is_absolute_path(std::string_view path) {
  const std::size_t drive = path.size() > 2 && path[1] == ':' ? 2 : 0;
  return path.find_first_of(folder_separators, drive) == drive;
}

// The reverse of `shell_word`, for each word.
std::vector<std::string> words_of(std::string_view command) {
  std::vector<std::string> words(1);
  bool quoted = false;
  for (std::size_t i = 0; i < command.size(); ++i) {
    if (command[i] == '\'')
      quoted = !quoted;
    else if (command[i] == ' ' && !quoted)
      words.emplace_back();
    else
      words.back() += command[!quoted && command.substr(i, 2) == "\\'" ? ++i : i];
  }
  return words;
}

// Cuts an absolute path down to its last part, also in -oPATH, --output=PATH and '-I PATH'.
std::string word_without_folders(std::string word) {
  for (std::size_t i = 0; i < word.size(); ++i)
    if ((i == 0 || word[i - 1] == ' ' || word[i - 1] == '=' || (i == 2 && word[0] == '-')) &&
        is_absolute_path(std::string_view{word}.substr(i, 3)))
      word.erase(i, word.find_last_of(folder_separators) + 1 - i);
  return shell_word(word);
}

std::string without_folders(std::string_view command) {
  return join(texts_of(words_of(command), word_without_folders), " ");
}

std::vector<DeviceKey> devices_in(const Input& file) {
  if (file.run && !file.run->devices.empty())
    return file.run->devices;
  return vector_of(file.origins, [](const auto& origin) { return origin.second->source; });
}

}  // namespace

Results read_results(std::span<const std::filesystem::path> paths, const Studies& studies, Accepted accepted,
                     const Import& import, Unreadable unreadable) {
  Results results = loaded(paths, studies, accepted, import, unreadable);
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

Import import_of(const Arguments& arguments, const Studies& studies) {
  std::vector<std::string> columns = sweep_header().names;
  for (const Study& study : studies)
    for (const FileKind& kind : study.files)
      append_to(columns, kind.importable_columns);
  return read_import(arguments, columns);
}

void hide_folders(Results& results) {
  std::map<std::string_view, std::set<std::string_view>> paths_ending_in;
  const auto endings = [](std::string_view path) {
    std::vector<std::string_view> parts;
    for (std::size_t i = path.size(); i-- > 0;)
      if (i == 0 || folder_separators.find(path[i - 1]) != std::string_view::npos)
        parts.push_back(path.substr(i));
    return parts;
  };
  const std::vector<std::string> paths = texts_of(results.files, [](const Input& file) { return file.name; });
  for (const std::string& path : paths)
    for (const std::string_view ending : endings(path))
      paths_ending_in[ending].insert(path);
  for (Input& file : results.files) {
    const std::string path = file.name;
    const auto parts = endings(path);
    const auto own = std::ranges::find_if(
        parts, [&](std::string_view ending) { return paths_ending_in.at(ending).size() == 1; });
    file.name = own == parts.end() ? path : std::string{*own};
    boost::replace_all(file.error, path, file.name);
    for (std::string& warning : file.warnings)
      boost::replace_all(warning, path, file.name);
    for (const auto& [stated, origin] : file.origins)
      if (stated.source.host.empty() && !origin->source.host.empty())
        origin->source.host = std::filesystem::path{file.name}.replace_extension().string();
    if (!file.run)
      continue;
    for (DeviceKey& key : file.run->devices)
      if (key.host == std::filesystem::path{path}.replace_extension().string())
        key.host = std::filesystem::path{file.name}.replace_extension().string();
    if (std::ranges::all_of(file.origins,
                            [](const auto& origin) { return origin.first.source.host.empty(); }))
      file.run->command_line = without_folders(file.run->command_line);
  }
}

std::string public_note(std::string_view note) {
  const std::size_t first = note.find(':');
  std::size_t end =
      std::min(note.find('\n'), first == std::string_view::npos ? first : note.find(':', first + 1));
  if (const std::size_t slash = note.find_first_of(folder_separators); slash < end)
    end = note.rfind(' ', slash) + 1;  // 0 if it opens the note.
  if (end >= note.size())
    return std::string{note};
  return fmt::format("{} [...]", trimmed(note.substr(0, end)));
}

void hide_identity(Results& results) {
  const auto each_key = [&](const auto& visit) {
    for (Input& file : results.files) {
      for (const auto& [stated, origin] : file.origins)
        visit(origin->source);
      if (file.run)
        std::ranges::for_each(file.run->devices, visit);
    }
  };
  const auto number_all = [&](std::string DeviceKey::*part, std::string_view noun) {
    std::map<std::string, std::size_t> numbers;
    each_key([&](const DeviceKey& key) { numbers.try_emplace(key.*part, numbers.size() + 1); });
    each_key([&](DeviceKey& key) {
      key.*part = numbers.size() > 1 ? fmt::format("{} {}", noun, numbers.at(key.*part)) : "";
    });
  };
  number_all(&DeviceKey::host, "host");
  number_all(&DeviceKey::device_id, "device");
  for (Row& row : results.rows) {
    if (row.status == Status::ok)
      continue;
    auto detail = std::make_shared<RowDetail>(*row.detail);
    detail->note = public_note(detail->note);
    row.detail = detail;
  }
  for (std::size_t number = 1; Input & file : results.files) {
    const std::string old = std::exchange(file.name, fmt::format("file {}", number++));
    boost::replace_all(file.error, old, file.name);
    for (std::string& warning : file.warnings)
      boost::replace_all(warning, old, file.name);
    if (file.run)
      file.run->command_line.clear();
  }
}

std::vector<std::string> reading_warnings(const std::vector<const Input*>& files) {
  std::vector<std::string> warnings;
  for (const Input* file : files) {
    append_to(warnings, file->warnings);
    if (file->row_count == 0)
      warnings.push_back(is_bare_header(*file) ? no_rows_message(*file) : "Left out: " + file->error);
  }
  return warnings;
}

Results read_fleet(std::span<const std::filesystem::path> paths, const Studies& studies,
                   const Import& import) {
  Results results = loaded(paths, studies, Accepted::sweeps, import, Unreadable::set_aside);
  std::map<DeviceKey, std::string> first_files;
  for (Input& file : results.files) {
    if (is_bare_header(file) && file.completion == Completion::finished)
      file.error = no_rows_message(file);
    // The first device with no host gives the name to them all.
    for (const auto& [stated, origin] : file.origins)
      if (const auto first = first_files.try_emplace(origin->source, file.name).first;
          origin->source.host.empty())
        lend_host_name(file, first->second);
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

std::vector<std::string> unfinished_warnings(const std::vector<const Input*>& files) {
  std::map<std::string_view, std::vector<std::string>> by_remedy;
  for (const Input* file : files)
    if (file->completion == Completion::unfinished)
      by_remedy[is_of_a_program(*file) ? "--force and a larger --budget measures all again"
                : file->kind.empty() || file->kind == sweep_file().command ? "--resume measures them"
                                                                           : "--force measures all again"]
          .push_back(file->name);
  return texts_of(by_remedy, [](const auto& names) {
    return fmt::format("The run did not finish, so points are missing from {}. The same command with {}.",
                       listed(names.second), names.first);
  });
}

std::vector<std::string> unfinished_warnings(const Results& results) {
  return unfinished_warnings(vector_of(results.files, [](const Input& file) { return &file; }));
}

std::string warn_of_bad_rows(std::span<const Row> rows) {
  const RowCounts counts = count_rows(list_of(rows));
  std::ranges::for_each(doubts_about(counts), warn);
  const std::size_t wrong = counts.by_status[Status::wrong];
  const std::size_t failed = counts.by_status[Status::failed];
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
      append_to(unfinished, devices_in(file));
  return survey_fleet(results.rows, unfinished, tolerance);
}

}  // namespace clsweep
