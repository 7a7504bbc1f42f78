#pragma once
// CSV with any columns: cells to write, and a reader for files as spreadsheets and people leave them.
// docs/csv.md lists what it tolerates. Failures are InputErrors that give file, line and cause.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/names.hpp"
#include "base/units.hpp"
#include "files/csv_records.hpp"
#include "files/import.hpp"
#include "files/status.hpp"

namespace clsweep {

inline constexpr Bytes max_csv_size = MiB * 256;
inline constexpr std::size_t max_csv_rows = 2'000'000;
inline constexpr std::size_t max_title_lines = 1000;
inline constexpr std::uint64_t csv_format = 1;

// Quoted where needed, and with an apostrophe before what a spreadsheet would run as a formula.
// CsvTable::text undoes both.
std::string csv_cell(std::string_view text);
// Seven significant digits; empty unless finite.
std::string csv_cell(double number);
std::string csv_cell(std::uint64_t number);
inline std::string csv_cell(Seconds time) {
  return csv_cell(time.count());
}
template <class Tag, class Rep>
std::string csv_cell(Quantity<Tag, Rep> quantity) {
  return csv_cell(quantity.value);
}
template <Named E>
std::string csv_cell(E value) {
  return csv_cell(name(value));
}
template <class T>
std::string csv_cell(const std::optional<T>& value) {
  return value ? csv_cell(*value) : std::string{};
}

inline std::string csv_cell(const Flags& flags) {
  return describe(flags);
}

class CsvTable;
struct Input;

// A CSV of one command.
struct FileKind {
  std::string_view command;
  std::vector<std::string_view> telling_columns;  // A header is of the last kind whose columns it has.
  void (*read)(CsvTable&, Input&) = nullptr;
  std::vector<std::string> importable_columns;  // Those beside a sweep's that --columns may name.
  std::string_view name_in_folder;              // Empty unless a folder of results stands for it.
};

inline FileKind named_in_folders(FileKind kind, std::string_view file_name) {
  kind.name_in_folder = file_name;
  return kind;
}

enum class Presence { optional, required };

//   CsvTable table{name, text, kinds};
//   const auto size = table.column("array_bytes", Presence::required);
//   while (table.next())
//     use(table.whole_number(size));
class CsvTable {
 public:
  // Stays valid when a later header, in files joined by `cat`, orders the columns otherwise.
  struct Column {
    std::size_t id;
  };

  CsvTable(std::string file_name, std::string content, std::span<const FileKind> kinds, Import import = {});
  CsvTable(const CsvTable&) = delete;
  CsvTable& operator=(const CsvTable&) = delete;

  [[nodiscard]] const FileKind& kind() const { return *kind_; }

  // Names are in lower case. The cells of a column that the file lacks are empty.
  Column column(std::string_view column_name, Presence presence = Presence::optional);
  [[nodiscard]] bool has(Column column) const {
    return columns_[column.id].position || columns_[column.id].constant;
  }

  // Moves to the next row of data; false at the end. A `format` newer than csv_format fails.
  bool next();

  [[nodiscard]] std::string text(Column column) const;
  // Finite. Nothing for an empty cell, or one such as NA.
  std::optional<double> number(Column column);
  std::optional<std::uint64_t> whole_number(Column column);

  template <Named E>
  [[nodiscard]] std::optional<E> choice(Column column) const {
    const auto value = from_name<E>(cell(column));
    if (!value && !is_blank_cell(cell(column)))
      reject(column, "it must be one of " + all_names<E>());
    return value;
  }

  [[noreturn]] void fail(std::string_view cause) const;                   // file:line: cause
  [[noreturn]] void reject(Column column, std::string_view cause) const;  // Also quotes the cell.
  [[noreturn]] void reject(std::string_view column_name, std::string_view cause) {
    reject(column(column_name), cause);
  }

  // "its columns are 1 threads and 2 mb/s"
  [[nodiscard]] std::string columns_found() const;
  [[nodiscard]] std::size_t most_rows() const { return most_rows_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  [[nodiscard]] bool cut_short() const { return cut_short_; }
  void warn(std::string_view cause);

 private:
  struct Known {
    std::string name;
    std::optional<std::size_t> position;
    Presence presence = Presence::optional;
    bool numeric = false;
    std::optional<std::string> constant;
  };

  [[nodiscard]] std::string_view cell(Column column) const;
  [[nodiscard]] bool is_ours() const { return std::ranges::count(header_, "format") > 0 && !stated_; }
  [[nodiscard]] bool may_be_header() const;
  [[nodiscard]] const FileKind* kind_of(const std::vector<std::string>& names) const;
  bool take_header();
  bool take_stated_header();
  bool take_first_data(const std::vector<std::string>& names, std::span<const char> separators);
  [[noreturn]] void refuse_header() const;
  void locate(Known& known);
  [[nodiscard]] bool is_row_of_totals() const;
  bool row_is_whole();
  std::optional<double> read_number(Column column, NumberKind number_kind);
  [[nodiscard]] std::optional<double> unit_of(Column column) const;
  DecimalMarks decimal_marks(Column column);

  std::string file_name_;
  std::string content_;
  CsvRecords records_;
  CsvRecords section_;  // Stands on the header in force.
  std::vector<std::string> header_;
  std::span<const FileKind> kinds_;
  const FileKind* kind_ = nullptr;
  Import import_;
  bool stated_ = false;   // The header in force is by --columns,
  bool on_data_ = false;  // and the search for it has come to stand on the first row.
  bool cut_short_ = false;
  std::vector<Known> columns_;
  Column format_{0};
  std::vector<DecimalMarks> marks_;  // Of each position under this header; filled when first needed.
  std::size_t most_rows_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace clsweep
