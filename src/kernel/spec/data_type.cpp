#include "kernel/spec/data_type.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include <fmt/format.h>

#include "base/errors.hpp"

namespace clsweep {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr int half_fraction_bits = 10;
constexpr int half_lowest_exponent = -14;

// A carry out of the fraction lands in the exponent, as it should.
std::uint64_t half_bits(long double value) {
  const int exponent = value == 0 ? half_lowest_exponent : std::max(std::ilogb(value), half_lowest_exponent);
  const long double steps = std::nearbyint(std::ldexp(std::abs(value), half_fraction_bits - exponent));
  return (std::signbit(value) ? 0x8000U : 0U) +
         static_cast<std::uint64_t>(steps + std::ldexp(exponent - half_lowest_exponent, half_fraction_bits));
}

long double half_value(std::uint64_t bits) {
  const int field = static_cast<int>(bits >> half_fraction_bits & 31);
  const auto fraction = static_cast<long double>(bits & 1023);
  const long double magnitude =
      field == 31 ? (fraction == 0 ? HUGE_VALL : std::numeric_limits<long double>::quiet_NaN())
                  : std::ldexp(fraction + (field > 0 ? 1024 : 0),
                               std::max(field, 1) - 1 + half_lowest_exponent - half_fraction_bits);
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

long double values_of_integer(ElementType type) {
  return std::exp2(8.0L * size_of(type).real());
}

bool is_signed(ElementType type) {
  return !name(type).starts_with('u');
}

std::optional<std::uint64_t> bits_of(long double value, ElementType type) {
  const auto within = [&](long double most) { return std::abs(value) <= most; };
  if (type == ElementType::float64)
    return std::bit_cast<std::uint64_t>(static_cast<double>(value));
  if (type == ElementType::float32 && within(std::numeric_limits<float>::max()))
    return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (type == ElementType::float16 && within(65504))
    return half_bits(value);
  const long double all = values_of_integer(type);
  const long double least = is_signed(type) ? -all / 2 : 0;
  if (is_floating(type) || value != std::floor(value) || value < least || value >= least + all)
    return std::nullopt;
  return static_cast<std::uint64_t>(value < 0 ? value + all : value);
}

}  // namespace

std::optional<DataType> data_type_from(std::string_view text) {
  std::string word{trimmed(text)};
  if (constexpr std::string_view prefix = "unsigned "; word.starts_with(prefix))
    word.replace(0, prefix.size(), "u");
  for (const std::uint64_t lanes : {1U, 2U, 3U, 4U, 8U, 16U})
    for (const ElementType scalar : values_of<ElementType>())
      if (word == describe(DataType{scalar, lanes}))
        return DataType{scalar, std::bit_ceil(lanes)};
  return std::nullopt;
}

std::string describe(const DataType& type) {
  if (type.is_struct())
    return "struct of " + counted(type.size().value, "byte");
  return std::string{name(type.scalar)} + (type.lanes > 1 ? std::to_string(type.lanes) : "");
}

std::string bytes_of(Number number, ElementType type) {
  const auto bits = bits_of(number.value, type);
  if (!bits)
    throw InputError(fmt::format("{} does not fit the type {}", describe(number), name(type)));
  return {std::bit_cast<std::array<char, sizeof *bits>>(*bits).data(), size_of(type).value};
}

long double number_in(std::string_view bytes, ElementType type) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), size_of(type).value);
  if (type == ElementType::float64)
    return std::bit_cast<double>(bits);
  if (type == ElementType::float32)
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (type == ElementType::float16)
    return half_value(bits);
  const auto value = static_cast<long double>(bits);
  return is_signed(type) && value >= values_of_integer(type) / 2 ? value - values_of_integer(type) : value;
}

}  // namespace clsweep
