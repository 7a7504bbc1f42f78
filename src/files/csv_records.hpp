#pragma once
// Splits RFC 4180 text into records and cells without copying it, and reads their numbers. Lines end in LF,
// CRLF or CR.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clsweep {

struct CsvCell {
  std::string_view text;  // Trimmed, without its outer quotes; inner ones are still doubled.
  bool quoted = false;
};

enum class RecordEnd { line_end, file_end, open_quote, stray_quote };

class CsvRecords {
 public:
  CsvRecords() = default;
  explicit CsvRecords(std::string_view text) : rest_(text) {}

  // False at the end of the text.
  bool next();
  // Reads the present record again with another separator, which then stays. A blank stands for any run of
  // blanks and tabs.
  void split_at(char separator);

  [[nodiscard]] const std::vector<CsvCell>& cells() const { return cells_; }
  // The cells as the names of columns.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] RecordEnd end() const { return end_; }
  [[nodiscard]] char separator() const { return separator_; }
  [[nodiscard]] std::size_t line() const { return line_; }
  [[nodiscard]] std::string_view text() const { return start_.substr(0, start_.size() - rest_.size()); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  void read_cell();
  void skip_padding();
  bool skip_separator();

  std::string_view start_;
  std::string_view rest_;
  char separator_ = ',';
  std::size_t line_ = 0;
  std::size_t next_line_ = 1;
  RecordEnd end_ = RecordEnd::file_end;
  std::vector<CsvCell> cells_;
};

// Numbers as spreadsheets of any locale write them: 3085.5, 3085,5, 3,085.5, 3.085,5, 3 085,5, 3.0855E+03.
enum class NumberKind { real, whole };

// The decimal marks that a text can, or a column does, have.
struct DecimalMarks {
  bool point = false;
  bool comma = false;
};

// A cell read with a decimal point, and with a decimal comma. Only the likes of 1.234 give two values.
struct NumberReadings {
  std::optional<double> point;
  std::optional<double> comma;
};

NumberReadings read_both_ways(std::string_view cell);

// Empty, or a way to write "no value", such as NA.
bool is_blank_cell(std::string_view cell);

}  // namespace clsweep
