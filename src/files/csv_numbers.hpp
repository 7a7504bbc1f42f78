#pragma once
// Numbers as spreadsheets of any locale write them: 3085.5, 3085,5, 3,085.5, 3.085,5, 3 085,5, 3.0855E+03.

#include <optional>
#include <string_view>

namespace clsweep {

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
