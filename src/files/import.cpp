#include "files/import.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace clsweep {
namespace {

constexpr auto rate_units = std::to_array<std::pair<std::string_view, double>>({{"B/s", 1},
                                                                                {"kB/s", 1e3},
                                                                                {"KB/s", 1e3},
                                                                                {"MB/s", 1e6},
                                                                                {"GB/s", 1e9},
                                                                                {"TB/s", 1e12},
                                                                                {"KiB/s", 0x1p10},
                                                                                {"MiB/s", 0x1p20},
                                                                                {"GiB/s", 0x1p30},
                                                                                {"TiB/s", 0x1p40}});

// Letter case counts, since a Gb is a gigabit.
Gbps rate_unit(const std::string& text) {
  for (const auto& [spelling, bytes] : rate_units)
    if (spelling == text)
      return Gbps{bytes / 1e9};
  reject_value("unit", text,
               "one of " + join(texts_of(rate_units, [](const auto& unit) { return unit.first; }), ", "));
}

TheirColumn their_column(const std::string& text) {
  const auto number = number_from<std::int64_t>(text);
  if (!number)
    return column_name_of(text);
  if (*number < 1)
    reject_value("columns", text, "a column's name, or its number from 1");
  return static_cast<std::size_t>(*number - 1);
}

}  // namespace

std::string column_name_of(std::string_view heading) {
  std::string text = lower_case(trimmed(heading.substr(heading.starts_with('#') ? 1 : 0)));
  std::ranges::replace_if(
      text, [](char letter) { return letter == ' ' || letter == '-' || letter == '\n'; }, '_');
  return text;
}

std::vector<std::pair<std::string, std::string>> assignments_of(const Arguments& arguments,
                                                                std::string_view option,
                                                                std::string_view example) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const std::string& list : arguments.texts(option)) {
    const std::size_t first = pairs.size();
    for (const std::string& item : split(list, ",")) {
      const std::size_t sign = item.find('=');
      if (sign == std::string::npos && pairs.size() > first && !item.empty()) {
        pairs.back().second += ", " + item;  // The comma was the value's own.
        continue;
      }
      if (sign == std::string::npos || sign == 0 || sign + 1 == item.size())
        reject_value(option, list, fmt::format("pairs such as {}", example));
      pairs.emplace_back(trimmed(item.substr(0, sign)), trimmed(item.substr(sign + 1)));
    }
  }
  return pairs;
}

Options import_options() {
  return {
      {"columns", "OURS=THEIRS,...",
       "Another tool's columns, by name or by number from 1: work_items=Threads,bandwidth_gbps=5",
       Repetition::repeatable},
      {"unit", "UNIT", "The unit of its bandwidths, such as MB/s or GiB/s (default: GB/s)"},
      {"set", "COLUMN=VALUE,...", "Columns that it lacks: kernel=sum,type=double", Repetition::repeatable},
      {"rename", "THEIRS=OURS,...", "Give its kernels our names: read=sum", Repetition::repeatable}};
}

Import read_import(const Arguments& arguments, std::span<const std::string> our_columns) {
  Import stated;
  const auto ours = [&](std::string_view option, const std::string& text) {
    std::string column = column_name_of(text);
    if (column == "format" || std::ranges::count(our_columns, column) == 0)
      reject_value(option, text, "one of our columns before the =: " + join(our_columns.subspan(1), ", "));
    if (stated.columns.contains(column) || stated.constants.contains(column))
      throw InputError(fmt::format("--{} gives {} a second time; give it once", option, column));
    return column;
  };
  for (const auto& [column, theirs] :
       assignments_of(arguments, "columns", "work_items=Threads,bandwidth_gbps=5")) {
    const TheirColumn source = their_column(theirs);
    if (std::ranges::any_of(stated.columns, [&](const auto& other) { return other.second == source; }))
      throw InputError(fmt::format("--columns uses the column {} twice; give it one meaning", theirs));
    stated.columns.emplace(ours("columns", column), source);
  }
  for (const auto& [column, value] : assignments_of(arguments, "set", "kernel=sum"))
    stated.constants.emplace(ours("set", column), value);
  for (const auto& [theirs, kernel] : assignments_of(arguments, "rename", "read=sum"))
    stated.kernels[lower_case(theirs)] = kernel;
  if (const auto unit = arguments.text("unit"))
    stated.unit = rate_unit(*unit);
  return stated;
}

}  // namespace clsweep
