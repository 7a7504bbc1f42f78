// The part of CsvTable that finds the data in another tool's table, or says why it cannot.

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "base/lists.hpp"
#include "files/csv_table.hpp"

namespace clsweep {
namespace {

// The comma comes after those that leave it free to be a decimal mark.
constexpr std::array foreign_separators{';', '\t', '|', ',', ' '};

bool is_number_cell(const CsvCell& cell) {
  const NumberReadings readings = read_both_ways(cell.text);
  return (readings.point || readings.comma) && (cell.quoted || cell.text.find(' ') == std::string_view::npos);
}

CsvRecords split_by(CsvRecords record, char separator) {
  record.split_at(separator);
  return record;
}

bool is_comment_line(const CsvRecords& record) {
  return trimmed(record.text()).starts_with('#');
}

// Their names, with ours in the stated places; nothing if one of those is missing.
std::optional<std::vector<std::string>> stated_names(const std::vector<std::string>& theirs,
                                                     const Import& stated) {
  std::vector<std::string> names = theirs;
  for (std::string& name : names)
    if (name == "format" || stated.columns.contains(name))
      name.insert(0, "their ");
  for (const auto& [ours, column] : stated.columns) {
    const auto* name = std::get_if<std::string>(&column);
    const std::size_t position =
        name != nullptr ? static_cast<std::size_t>(std::ranges::find(theirs, *name) - theirs.begin())
                        : std::get<std::size_t>(column);
    if (position >= names.size() || (name != nullptr && std::ranges::count(theirs, *name) > 1))
      return std::nullopt;
    names[position] = ours;
  }
  return names;
}

// The column that a table's figures come from: the first of these that it has.
constexpr auto figure_columns =
    std::to_array<std::string_view>({"latency_ns", "bandwidth_gbps", "seconds_per_launch"});

std::string_view figure_among(const std::vector<std::string>& names) {
  const auto* found = std::ranges::find_first_of(figure_columns, names);
  return found == figure_columns.end() ? "" : *found;
}

std::string numbered_cells(const std::vector<std::string>& cells) {
  constexpr std::size_t most_cells = 40;
  constexpr std::size_t longest = 60;
  std::vector<std::string> items;
  for (const std::string& cell : std::span{cells}.first(std::min(cells.size(), most_cells)))
    items.push_back(
        fmt::format("{} '{}'", items.size() + 1, cell.size() > longest ? "..." : printable(cell)));
  return join(items, ", ") + (cells.size() > most_cells ? ", ..." : "");
}

}  // namespace

// Moves on to the first line that has numbers where they are needed. With no names, that line gives the
// width.
bool CsvTable::take_first_data(const std::vector<std::string>& names, std::span<const char> separators) {
  CsvRecords line = records_;
  std::vector<CsvRecords> doubtful;  // Lines that may be headings, or rows with a bad cell.
  for (std::size_t skipped = 0; skipped < max_title_lines && line.next(); ++skipped) {
    for (const char separator : separators) {
      const CsvRecords row = split_by(line, separator);
      auto header =
          stated_names(names.empty() ? std::vector<std::string>(row.cells().size()) : names, import_);
      if (is_comment_line(row) || !header || kind_of(*header) == nullptr)
        continue;
      bool numeric = true;
      bool has_digits = false;
      for (std::size_t i = 0; i < header->size(); ++i) {
        const std::string& name = (*header)[i];
        const bool is_figure = name == figure_among(*header);
        if (!is_figure && !name.starts_with("work") && name != "footprint_bytes")
          continue;
        const CsvCell cell = i < row.cells().size() ? row.cells()[i] : CsvCell{};
        has_digits = has_digits || cell.text.find_first_of("0123456789") == 0;
        numeric = numeric && (is_number_cell(cell) || (!names.empty() && !is_figure && cell.text.empty()));
      }
      if (!numeric && has_digits)
        doubtful.push_back(row);
      if (!numeric)
        continue;
      std::erase_if(doubtful, [&](const CsvRecords& other) {
        return other.separator() != separator || other.cells().size() != row.cells().size();
      });
      // Under a header they are rows, and reading them names the bad cell.
      const bool from_doubtful = !names.empty() && !doubtful.empty();
      section_ = names.empty() ? row : records_;
      records_ = from_doubtful ? doubtful.front() : row;
      if (!from_doubtful && !doubtful.empty())
        warn(fmt::format(
            "the table is read from here; line {} has a cell that is no number, and is taken for a heading",
            doubtful.front().line()));
      header_ = std::move(*header);
      kind_ = kind_of(header_);
      stated_ = on_data_ = true;
      if (separator == ' ' && header_.size() != row.cells().size())
        fail(
            fmt::format("the header has {} words and this line {}, so the names cannot be matched; give "
                        "--columns numbers alone",
                        header_.size(), row.cells().size()));
      return true;
    }
  }
  return false;
}

bool CsvTable::take_stated_header() {
  if (import_.columns.empty())
    return false;
  const bool by_number = std::ranges::all_of(
      import_.columns, [](const auto& column) { return std::holds_alternative<std::size_t>(column.second); });
  // Numbers would fit any table. Of one whose header has our names, they only choose among repeated ones.
  if (by_number && !header_.empty()) {
    const bool needed =
        std::ranges::any_of(
            import_.columns,
            [&](const auto& column) { return std::ranges::count(header_, column.first) > 1; }) ||
        std::ranges::count(header_, "work_items") + std::ranges::count(header_, "workgroups") == 0;
    return needed && take_first_data(records_.names(), std::array{records_.separator()});
  }
  const CsvRecords before = std::exchange(records_, CsvRecords{content_});
  if (by_number && take_first_data({}, foreign_separators))
    return true;
  CsvRecords line{content_};
  for (std::size_t titles = 0; !by_number && titles < max_title_lines && line.next(); ++titles) {
    for (const char separator : foreign_separators) {
      records_ = split_by(line, separator);
      if (stated_names(records_.names(), import_) && take_first_data(records_.names(), std::array{separator}))
        return true;
    }
  }
  records_ = before;
  return false;
}

// Its label stands first, or in place of a kernel's name.
bool CsvTable::is_row_of_totals() const {
  constexpr auto labels = std::to_array<std::string_view>({"total", "totals", "subtotal", "grandtotal"});
  const auto is_label = [&](const CsvCell& cell) {
    const std::string key = name_key(cell.text);
    return std::ranges::count(labels, key.substr(0, key.find_last_not_of(':') + 1)) > 0 &&
           !import_.kernels.contains(key);
  };
  const auto& cells = records_.cells();
  const auto first = std::ranges::find_if(cells, [](const CsvCell& cell) { return !cell.text.empty(); });
  const auto kernel = static_cast<std::size_t>(std::ranges::find(header_, "kernel") - header_.begin());
  return (first != cells.end() && is_label(*first)) ||
         (kernel < std::min(header_.size(), cells.size()) && is_label(cells[kernel]));
}

std::string CsvTable::columns_found() const {
  // The first line that is mostly numbers, else the first with any, and the line of as many cells above it.
  for (const bool mostly : {true, false}) {
    std::vector<CsvRecords> above;
    for (CsvRecords line{content_}; above.size() < max_title_lines && line.next(); above.push_back(line)) {
      for (const char separator : foreign_separators) {
        const CsvRecords row = split_by(line, separator);
        const auto numbers = static_cast<std::size_t>(std::ranges::count_if(row.cells(), is_number_cell));
        if (is_comment_line(row) || row.cells().size() < 2 ||
            numbers < (mostly ? std::max<std::size_t>(2, row.cells().size() / 3) : 1))
          continue;
        const auto as_typed = [](const CsvRecords& record) {
          return texts_of(record.cells(), [](const CsvCell& cell) { return cell.text; });
        };
        for (std::size_t i = above.size(); i-- > 0 && above.size() - i <= 3;) {
          const CsvRecords header = split_by(above[i], separator);
          std::vector<std::string> names = as_typed(header);
          std::erase(names, "#");
          if (names.size() == row.cells().size() &&
              header.text().find_first_not_of("-=_#|+ \t\r\n") != std::string_view::npos)
            return fmt::format("its columns are {}", numbered_cells(names));
        }
        return fmt::format("its line {} has the columns {}", row.line(), numbered_cells(as_typed(row)));
      }
    }
  }
  return "it has no line with numbers in columns";
}

void CsvTable::refuse_header() const {
  const std::string_view text = trimmed(without_byte_order_mark(content_));
  if (text.find('\0') != std::string_view::npos)
    throw InputError(fmt::format("{} is not UTF-8 text; save it as 'CSV UTF-8'", file_name_));
  if (text.starts_with('{') || (text.starts_with('[') && text.ends_with(']')))
    throw InputError(
        fmt::format("{} is JSON, and only tables are read; give the run's CSV, or make a table of it with jq "
                    "and name its columns with --columns",
                    file_name_));
  if (import_.columns.empty())
    throw InputError(fmt::format(
        "{}:1: found no header with a bandwidth_gbps column; {}. Say which are which, by name or number, as "
        "with --columns work_items=1,bandwidth_gbps=2, and give --unit unless it is GB/s. Times are "
        "seconds_per_launch, and latencies latency_ns by footprint_bytes",
        file_name_, columns_found()));
  if (kind_of(vector_of(import_.columns, [](const auto& column) { return column.first; })) == nullptr)
    throw InputError(
        fmt::format("{}: --columns must say which is bandwidth_gbps or seconds_per_launch, beside "
                    "work_items; or which are "
                    "footprint_bytes and latency_ns; {}",
                    file_name_, columns_found()));
  throw InputError(
      fmt::format("{}: found no table with numbers in the columns that --columns gives; {}. Choose among "
                  "those, by number if a name is repeated",
                  file_name_, columns_found()));
}

}  // namespace clsweep
