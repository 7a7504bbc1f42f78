#pragma once
// How to read another tool's table, as its user states it. Nothing is guessed. Files that clsweep wrote are
// read as they are, so one command can take both.

#include <map>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/command.hpp"

namespace clsweep {

// By its name, or by its position from zero.
using TheirColumn = std::variant<std::string, std::size_t>;

struct Import {
  std::map<std::string, TheirColumn> columns;    // By our name.
  std::map<std::string, double> units;           // What their 1 is in our unit, by our column's name.
  std::map<std::string, std::string> constants;  // The text of columns that a table lacks.
  std::map<std::string, std::string> kernels;    // Our name, by the `name_key` of theirs.
};

Options import_options();

Import read_import(const Arguments& arguments, std::span<const std::string> our_columns);

// In lower case, with underscores for blanks and hyphens.
std::string column_name_of(std::string_view heading);

// What two spellings of one name have in common: it is in lower case, and has no blanks.
std::string name_key(std::string_view name);

// The NAME=VALUE pairs of a repeatable option, with commas between them.
std::vector<std::pair<std::string, std::string>> assignments_of(const Arguments& arguments,
                                                                std::string_view option,
                                                                std::string_view example);

}  // namespace clsweep
