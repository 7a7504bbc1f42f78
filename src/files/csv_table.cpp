#include "files/csv_table.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>

#include "base/errors.hpp"

namespace clsweep {
namespace {

constexpr std::size_t max_quoted_bytes = 40;

// Leading apostrophes are looked through, so that taking one off always gives the text back.
bool runs_as_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos &&
         std::string_view{"=+-@"}.find(text[first]) != std::string_view::npos;
}

std::string only_utf8(std::string_view text) {
  return boost::locale::conv::utf_to_utf<char>(text.data(), text.data() + text.size());
}

std::size_t lines_with_text(std::string_view text) {
  std::size_t lines = 0;
  bool in_line = false;
  for (const char letter : text) {
    const bool is_text = letter != '\n' && letter != '\r';
    lines += is_text && !in_line ? 1 : 0;
    in_line = is_text;
  }
  return lines;
}

bool names_a_launch(const std::vector<std::string>& names) {
  return std::ranges::count(names, "work_items") + std::ranges::count(names, "workgroups") > 0;
}

// No finding rests on these.
bool only_describes(std::string_view column_name) {
  constexpr auto columns = std::to_array<std::string_view>(
      {"timestamp", "platform", "driver", "compute_units", "group_units", "bytes_per_launch",
       "seconds_per_launch", "samples", "pin_gbps", "timer", "note"});
  return std::ranges::count(columns, column_name) > 0;
}

// Other tools use these words for bytes, for the step of a grid-stride loop and more.
bool is_ambiguous(std::string_view column_name) {
  return column_name == "stride" || column_name == "offset";
}

bool is_empty_record(const CsvRecords& records) {
  return std::ranges::all_of(records.cells(), [](const CsvCell& cell) { return cell.text.empty(); }) &&
         records.end() != RecordEnd::open_quote;
}

}  // namespace

std::string csv_cell(std::string_view text) {
  std::string cell{trimmed(only_utf8(text))};
  if (runs_as_formula(cell))
    cell.insert(0, "'");
  // Semicolons and tabs too: a spreadsheet may split at them, and would then find a formula mid-cell.
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos)
    return cell;
  return fmt::format("\"{}\"", boost::replace_all_copy(cell, "\"", "\"\""));
}

std::string csv_cell(double number) {
  return std::isfinite(number) ? fmt::format("{:.7g}", number) : "";
}

std::string csv_cell(std::uint64_t number) {
  return fmt::to_string(number);
}

CsvTable::CsvTable(std::string file_name, std::string content, std::span<const FileKind> kinds, Import import)
    : file_name_(std::move(file_name)),
      content_(std::move(content)),
      records_(content_),
      kinds_(kinds),
      import_(std::move(import)),
      most_rows_(lines_with_text(content_)) {
  if (most_rows_ == 0)
    throw InputError(fmt::format("{} is empty; give a CSV file of results", file_name_));
  if (most_rows_ > max_csv_rows + 1)
    throw InputError(
        fmt::format("{} is over the limit of {} rows; split it", file_name_, with_commas(max_csv_rows)));
  for (std::size_t titles = 0; titles < max_title_lines && header_.empty() && records_.next(); ++titles)
    take_header();
  if (!is_ours() && !take_stated_header()) {
    if (header_.empty())
      refuse_header();
    if (!import_.columns.empty())
      warn("this header has clsweep's own names, and is read as it is, without --columns and --unit");
  }
  format_ = column("format");
}

const FileKind* CsvTable::kind_of(const std::vector<std::string>& names) const {
  // A bandwidth follows from a time, where the user says that it is one.
  const bool has_times =
      std::ranges::count(names, "seconds_per_launch") > 0 &&
      (import_.columns.contains("seconds_per_launch") || import_.constants.contains("bytes_per_launch"));
  const auto has = [&](std::string_view wanted) {
    return std::ranges::count(names, wanted) > 0 || (wanted == "bandwidth_gbps" && has_times);
  };
  const FileKind* found = nullptr;
  for (const FileKind& kind : kinds_)
    if (names.size() > 1 && std::ranges::all_of(kind.telling_columns, has))
      found = &kind;
  return found;
}

// Cheap enough for every row: a row of data has at least two numbers.
bool CsvTable::may_be_header() const {
  const auto& cells = records_.cells();
  const auto starts_with_digit = [](const CsvCell& cell) {
    return !cell.text.empty() && cell.text.front() >= '0' && cell.text.front() <= '9';
  };
  return std::ranges::count_if(cells, starts_with_digit) < 2;
}

bool CsvTable::take_header() {
  for (const char separator : {',', ';', '\t', '|', ' '}) {
    CsvRecords trial = records_;
    trial.split_at(separator);
    std::vector<std::string> names = trial.names();
    const FileKind* found = kind_of(names);
    // A title may well have the words of a header in it.
    if (found == nullptr ||
        (separator == ' ' && (header_.empty() ? !names_a_launch(names) : records_.separator() != ' ')))
      continue;
    records_ = section_ = trial;
    if (!header_.empty() && found != kind_)
      fail(fmt::format("results of 'clsweep {}' follow those of 'clsweep {}'; keep them in separate files",
                       found->command, kind_->command));
    kind_ = found;
    header_ = std::move(names);
    marks_.clear();
    for (Known& known : columns_)
      locate(known);
    return true;
  }
  return false;
}

void CsvTable::locate(Known& known) {
  const auto found = std::ranges::find(header_, known.name);
  known.position.reset();
  known.constant.reset();
  const bool is_set = !is_ours() && import_.constants.contains(known.name);
  if (found != header_.end() && !is_ours() && is_ambiguous(known.name) &&
      !import_.columns.contains(known.name)) {
    if (is_set)
      known.constant = import_.constants.at(known.name);
    else
      warn(
          fmt::format("the column {0} is ignored; if it counts elements, as 'clsweep sweep --{0}' does, give "
                      "--columns {0}={0}",
                      known.name));
  } else if (std::ranges::count(header_, known.name) > 1) {
    const std::string cause = fmt::format("two columns are called {}", known.name);
    const std::string remedy = fmt::format("remove one, or choose by number, as with --columns {}={}",
                                           known.name, found - header_.begin() + 1);
    if (!only_describes(known.name) || known.presence == Presence::required)
      fail(fmt::format("{}; {}", cause, remedy));
    warn(fmt::format("{}, so both are ignored; {}", cause, remedy));
  } else if (found != header_.end()) {
    known.position = static_cast<std::size_t>(found - header_.begin());
  } else if (is_set) {
    known.constant = import_.constants.at(known.name);
  }
  if (known.presence == Presence::required && !known.position)
    fail(fmt::format("the header has no {} column; add it", known.name));
}

CsvTable::Column CsvTable::column(std::string_view column_name, Presence presence) {
  locate(columns_.emplace_back(Known{.name = std::string{column_name}, .presence = presence}));
  return {columns_.size() - 1};
}

bool CsvTable::row_is_whole() {
  const auto& cells = records_.cells();
  const RecordEnd end = records_.end();
  if (end == RecordEnd::stray_quote)
    fail("text follows a closing quote; double the quotes inside a quoted cell");
  if (end == RecordEnd::open_quote && lines_with_text(records_.text()) > 1)
    fail("a quote is never closed; close or remove it");
  const auto in_both = static_cast<std::ptrdiff_t>(std::min(cells.size(), header_.size()));
  if (std::any_of(cells.begin() + in_both, cells.end(),
                  [](const CsvCell& cell) { return !cell.text.empty(); }))
    fail(fmt::format("{} fields under a header of {}; put quotes around a cell that holds the separator",
                     cells.size(), header_.size()));
  // Spreadsheets leave out empty cells at the end of a line, and these two are mostly empty.
  const auto omissible = [&](const std::string& column_name) {
    return end == RecordEnd::line_end && (column_name == "flags" || column_name == "note");
  };
  if (end != RecordEnd::open_quote && std::all_of(header_.begin() + in_both, header_.end(), omissible))
    return true;
  if (!trimmed(records_.rest()).empty())
    fail(fmt::format("{} field{} under a header of {}; complete or remove the line", cells.size(),
                     cells.size() == 1 ? "" : "s", header_.size()));
  warn("the last line is cut short, and was left out");
  cut_short_ = true;
  return false;
}

bool CsvTable::next() {
  while (std::exchange(on_data_, false) || records_.next()) {
    if (is_empty_record(records_) || (!stated_ && may_be_header() && take_header()))
      continue;
    const bool comment = trimmed(records_.text()).starts_with('#') &&
                         (stated_ || records_.separator() == ' ' || records_.cells().size() < header_.size());
    if (comment || (stated_ && records_.line() != section_.line() && may_be_header() &&
                    records_.names() == section_.names()))
      continue;
    // Before the count of fields, which a newer format may change.
    if (const auto format = read_both_ways(cell(format_)).point; format && *format > csv_format)
      fail(fmt::format("this is format {}, and this clsweep reads up to format {}; use a newer clsweep",
                       *format, csv_format));
    if (!is_ours() && is_row_of_totals())
      warn("this row of totals was left out; if it is a kernel's, give that another name with --rename");
    else if (row_is_whole())
      return true;
  }
  return false;
}

std::string_view CsvTable::cell(Column column) const {
  if (const auto& constant = columns_[column.id].constant)
    return *constant;
  const auto position = columns_[column.id].position;
  return position && *position < records_.cells().size() ? records_.cells()[*position].text
                                                         : std::string_view{};
}

std::string CsvTable::text(Column column) const {
  const std::string_view raw = cell(column);
  if (raw == "NA")  // How R writes back a column that was empty.
    return "";
  if (!import_.kernels.empty() && columns_[column.id].name == "kernel")
    if (const auto ours = import_.kernels.find(name_key(raw)); ours != import_.kernels.end())
      return ours->second;
  if (columns_[column.id].constant)
    return std::string{raw};
  std::string text{raw.substr(raw.starts_with('\'') && runs_as_formula(raw) ? 1 : 0)};
  const bool ascii =
      std::ranges::all_of(raw, [](char letter) { return static_cast<unsigned char>(letter) < 0x80; });
  if (!ascii && only_utf8(raw) != raw)
    reject(column, "that is not UTF-8; save the file as 'CSV UTF-8'");
  if (raw.find('"') != std::string_view::npos && records_.cells()[*columns_[column.id].position].quoted)
    boost::replace_all(text, "\"\"", "\"");
  return ascii ? text : std::string{trimmed(boost::replace_all_copy(text, "\u00A0", " "))};
}

// What the cells that can be read one way only say: those of this column or, failing that, of any other
// column of numbers.
DecimalMarks CsvTable::decimal_marks(Column column) {
  if (marks_.empty()) {
    marks_.resize(header_.size());
    for (CsvRecords scan = section_; scan.next();) {
      if (!is_empty_record(scan) && kind_of(scan.names()) != nullptr)
        break;
      for (std::size_t i = 0; i < std::min(marks_.size(), scan.cells().size()); ++i) {
        const NumberReadings readings = read_both_ways(scan.cells()[i].text);
        marks_[i].point |= readings.point && !readings.comma;
        marks_[i].comma |= readings.comma && !readings.point;
      }
    }
  }
  DecimalMarks marks = marks_[*columns_[column.id].position];
  if (marks.point || marks.comma)
    return marks;
  for (const Known& known : columns_) {
    if (known.numeric && known.position) {
      marks.point |= marks_[*known.position].point;
      marks.comma |= marks_[*known.position].comma;
    }
  }
  return marks;
}

std::optional<double> CsvTable::read_number(Column column, NumberKind number_kind) {
  columns_[column.id].numeric = true;
  const std::string_view raw = cell(column);
  if (raw.empty())
    return std::nullopt;
  const auto [point, comma] = read_both_ways(raw);
  if (!point && !comma && !is_blank_cell(raw))
    reject(column, "it must be a number, with no unit");
  if (!point || !comma || *point == *comma)
    return point ? point : comma;
  if (columns_[column.id].constant)
    return point;
  const double smaller = std::min(*point, *comma);
  const double larger = std::max(*point, *comma);
  if (number_kind == NumberKind::whole && smaller != std::floor(smaller))
    return larger;
  if ((records_.separator() == ',' || records_.separator() == ' ') &&
      raw.find('.') != std::string_view::npos && !records_.cells()[*columns_[column.id].position].quoted)
    return point;
  const DecimalMarks marks = decimal_marks(column);
  if (marks.point == marks.comma)
    reject(column,
           fmt::format("that may mean {} or {}; save the file with commas between cells, decimal points "
                       "and no thousands separators",
                       smaller, larger));
  return marks.point ? point : comma;
}

std::optional<double> CsvTable::unit_of(Column column) const {
  const auto unit = import_.units.find(columns_[column.id].name);
  const bool applies = stated_ || (import_.columns.empty() && !is_ours());
  return applies && unit != import_.units.end() ? std::optional{unit->second} : std::nullopt;
}

std::optional<double> CsvTable::number(Column column) {
  const auto value = read_number(column, NumberKind::real);
  return value ? std::optional{*value * unit_of(column).value_or(1)} : std::nullopt;
}

std::optional<std::uint64_t> CsvTable::whole_number(Column column) {
  constexpr double largest_exact = 0x1p53;
  // In a larger unit a size may have a fraction, which its table has rounded.
  const bool is_scaled = unit_of(column) > 1.0;
  auto value = is_scaled ? number(column) : read_number(column, NumberKind::whole);
  if (value && is_scaled)
    value = std::round(*value);
  if (!value)
    return std::nullopt;
  if (*value < 0 || *value > largest_exact || *value != std::floor(*value))
    reject(column, columns_[column.id].name.find("bytes") == std::string::npos
                       ? "it must be a whole number from 0 to 2^53"
                       : fmt::format("it must be a whole number of bytes from 0 to 2^53; for another unit, "
                                     "give --unit {}=KiB or the like",
                                     columns_[column.id].name));
  return static_cast<std::uint64_t>(*value);
}

void CsvTable::warn(std::string_view cause) {
  warnings_.push_back(fmt::format("{}:{}: {}", file_name_, records_.line(), cause));
}

void CsvTable::fail(std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}", file_name_, records_.line(), cause));
}

void CsvTable::reject(Column column, std::string_view cause) const {
  const std::string_view raw = cell(column);
  const std::string shown = fmt::format("'{}{}'", printable(only_utf8(raw.substr(0, max_quoted_bytes))),
                                        raw.size() > max_quoted_bytes ? "..." : "");
  fail(fmt::format("{} is {}; {}", columns_[column.id].name, raw.empty() ? "empty" : shown, cause));
}

}  // namespace clsweep
