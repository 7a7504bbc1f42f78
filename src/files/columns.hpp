#pragma once

// The columns of a kind of file, as one table from which its header, its writer and its reader all follow.

#include <functional>

#include "files/loader.hpp"

namespace clsweep {

using Cells = std::vector<std::string>;

// One cell of the row on which a table stands.
struct Cell {
  CsvTable& table;
  CsvTable::Column column;

  void read(std::string& text) const { text = table.text(column); }
  void read(std::optional<std::uint64_t>& number) const { number = table.whole_number(column); }
  void read(std::optional<double>& number) const { number = table.number(column); }
  void read(std::optional<Seconds>& time) const { time = std::optional<Seconds>{table.number(column)}; }
  template <class Tag, class Rep>
  void read(std::optional<Quantity<Tag, Rep>>& quantity) const {
    std::optional<Rep> number;
    read(number);
    quantity = std::optional<Quantity<Tag, Rep>>{number};
  }
  template <Named E>
  void read(std::optional<E>& choice) const {
    choice = table.choice<E>(column);
  }
  // A flag that a later release adds is no reason to refuse the file.
  void read(Flags& flags) const {
    for (const std::string& word : split(table.text(column), " ,;"))
      if (const auto flag = from_name<Flag>(word))
        flags.set(*flag);
  }
};

// A `key` says what was measured. A `figure` is read only in a row that is ok.
enum class ColumnUse { plain, key, figure };

// `Record` holds the cells of one line, among them an optional `status`.
template <class Record>
struct Column {
  std::string_view name;
  std::function<std::string(const Record&)> write;
  std::function<void(Record&, const Cell&)> read;
  ColumnUse use = ColumnUse::plain;
  Presence presence = Presence::optional;
};

template <class Record>
using Columns = std::vector<Column<Record>>;

// The column that holds one member of the record, or of a base of it.
template <class Record, class Member>
Column<Record> column_of(std::string_view name, Member member, ColumnUse use = ColumnUse::plain,
                         Presence presence = Presence::optional) {
  return {name, [member](const Record& record) { return csv_cell(std::invoke(member, record)); },
          [member](Record& record, const Cell& cell) { cell.read(std::invoke(member, record)); }, use,
          presence};
}

struct Header {
  Cells names;
  std::vector<std::size_t> keys;  // The cells that say what a row measured, and on which device.
};

template <class Record>
Header header_of(const Columns<Record>& columns) {
  Header header{{stamp_columns.begin(), stamp_columns.end()}};
  for (const Column<Record>& column : columns)
    header.names.emplace_back(column.name);
  for (std::size_t i = 0; i < header.names.size(); ++i)
    if (i < stamp_columns.size() ? header.names[i].starts_with("device")
                                 : columns[i - stamp_columns.size()].use == ColumnUse::key)
      header.keys.push_back(i);
  return header;
}

template <class Record>
Cells cells_of(const Columns<Record>& columns, const Stamp& stamp, const Record& record) {
  Cells cells = stamp_cells(stamp);
  for (const Column<Record>& column : columns)
    cells.push_back(column.write(record));
  return cells;
}

// Calls `take(stamp, record)` for each row. Where the file lacks a column, the record keeps its default.
// A record's own `upgrade()` comes first, so that a point has one key whichever release wrote it.
template <class Record, class Take>
void read_records(const Columns<Record>& columns, CsvTable& table, Input& input, const Take& take) {
  StampReader stamps{table, input};
  std::vector<Cell> cells;
  for (const Column<Record>& column : columns)
    cells.push_back({table, table.column(column.name, column.presence)});
  while (table.next()) {
    Record record;
    for (const bool figures : {false, true})
      for (std::size_t i = 0;
           i < columns.size() && (!figures || record.status.value_or(Status::ok) == Status::ok); ++i)
        if ((columns[i].use == ColumnUse::figure) == figures && table.has(cells[i].column))
          columns[i].read(record, cells[i]);
    if constexpr (requires { record.upgrade(); })
      record.upgrade();
    const auto key = [&] {
      std::string cells_so_far;
      for (const Column<Record>& column : columns)
        cells_so_far += column.use == ColumnUse::key ? column.write(record) + "," : "";
      return cells_so_far;
    };
    take(stamps.read(key), record);
  }
}

}  // namespace clsweep
