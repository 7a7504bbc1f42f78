#include "files/import.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <string_view>

#include <fmt/format.h>
#include <boost/algorithm/string/erase.hpp>

namespace clsweep {
namespace {

using UnitSize = std::pair<std::string_view, double>;

constexpr auto size_units = std::to_array<UnitSize>({{"B", 1},
                                                     {"kB", 1e3},
                                                     {"KB", 1e3},
                                                     {"MB", 1e6},
                                                     {"GB", 1e9},
                                                     {"TB", 1e12},
                                                     {"KiB", 0x1p10},
                                                     {"MiB", 0x1p20},
                                                     {"GiB", 0x1p30},
                                                     {"TiB", 0x1p40}});
constexpr auto time_units =
    std::to_array<UnitSize>({{"s", 1}, {"ms", 1e-3}, {"us", 1e-6}, {"µs", 1e-6}, {"ns", 1e-9}});

// A column's name says what it holds, and in which unit. Letter case counts, since a Gb is a gigabit.
double unit_size(const std::string& column, const std::string& text) {
  const auto among = [&](std::span<const UnitSize> units, std::string_view suffix, double ours) {
    const auto spelled = [&](const UnitSize& unit) { return fmt::format("{}{}", unit.first, suffix); };
    const auto found = std::ranges::find(units, text, spelled);
    if (found == units.end())
      reject_value("unit", text,
                   fmt::format("one of {} for {}", join(texts_of(units, spelled), ", "), column));
    return found->second / ours;
  };
  if (column.ends_with("_gbps"))
    return among(size_units, "/s", 1e9);
  if (column.ends_with("_ns") || column.find("seconds") != std::string::npos)
    return among(time_units, "", column.ends_with("_ns") ? 1e-9 : 1);
  if (column.find("bytes") == std::string::npos)
    reject_value("unit", column, "a column of bandwidths, times or sizes before the =");
  return among(size_units, "", 1);
}

// The ends of a figure's interval share its unit, unless they have their own.
void read_units(const Arguments& arguments, const std::function<std::string(const std::string&)>& our_column,
                Import& stated) {
  for (const std::string& list : arguments.texts("unit")) {
    for (const std::string& item : split(list, ",")) {
      const std::size_t sign = item.find('=');
      const std::string column =
          sign == std::string::npos ? "bandwidth_gbps" : our_column(item.substr(0, sign));
      const std::string unit{trimmed(sign == std::string::npos ? item : item.substr(sign + 1))};
      if (!stated.units.emplace(column, unit_size(column, unit)).second)
        throw InputError(fmt::format("--unit gives that of {} a second time; give it once", column));
    }
  }
  for (const auto& [figure, unit] : {std::pair{"bandwidth", "gbps"}, {"latency", "ns"}})
    if (const auto size = stated.units.find(fmt::format("{}_{}", figure, unit)); size != stated.units.end())
      for (const char* end : {"low", "high"})
        stated.units.emplace(fmt::format("{}_{}_{}", figure, end, unit), size->second);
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

std::string name_key(std::string_view name) {
  return join(split(boost::erase_all_copy(lower_case(name), "\u00A0"), " \t"), "");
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
  return under_heading(
      "Import options",
      {{"columns", "OURS=THEIRS,...",
        "Read another tool's CSV, given its columns' names or numbers from 1: "
        "work_items=Threads,bandwidth_gbps=5",
        Repetition::repeatable},
       {"unit", "[COLUMN=]UNIT,...",
        "The unit of its bandwidths, such as MB/s (default: GB/s), or of a column of sizes or times: "
        "footprint_bytes=KiB,seconds_per_launch=us",
        Repetition::repeatable},
       {"set", "COLUMN=VALUE,...", "Fill in columns that it lacks: kernel=sum,type=double",
        Repetition::repeatable},
       {"rename", "THEIRS=OURS,...", "Give its kernels our names: read=sum", Repetition::repeatable}});
}

Import read_import(const Arguments& arguments, std::span<const std::string> our_columns) {
  Import stated;
  const auto known = [&](std::string_view option, const std::string& text) {
    std::string column = column_name_of(text);
    if (column == "format" || std::ranges::count(our_columns, column) == 0)
      reject_value(option, text, "one of our columns before the =: " + join(our_columns.subspan(1), ", "));
    return column;
  };
  const auto ours = [&](std::string_view option, const std::string& text) {
    std::string column = known(option, text);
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
    stated.kernels[name_key(theirs)] = kernel;
  read_units(arguments, std::bind_front(known, "unit"), stated);
  return stated;
}

}  // namespace clsweep
