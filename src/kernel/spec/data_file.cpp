#include "kernel/spec/data_file.hpp"

#include <array>
#include <fstream>
#include <functional>
#include <numeric>
#include <vector>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "kernel/spec/data_type.hpp"

namespace clsweep {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

// What follows a key of the header's dictionary, between two marks.
std::string npy_field(const std::string& header, std::string_view key, std::string_view opening,
                      std::string_view closing) {
  const std::size_t start = header.find_first_of(opening, header.find(':', header.find(key)));
  const std::size_t end = start == std::string::npos ? start : header.find_first_of(closing, start + 1);
  if (end == std::string::npos)
    throw InputError(fmt::format("has a header with no {}; save it again with numpy.save", key));
  return header.substr(start + 1, end - start - 1);
}

ElementType npy_type(const std::string& code) {
  for (const ElementType type : values_of<ElementType>()) {
    const char kind = is_floating(type) ? 'f' : name(type).starts_with('u') ? 'u' : 'i';
    const std::string_view byte_orders = size_of(type) == Bytes{1} ? "<=|>" : "<=";
    if (code.find_first_of(byte_orders) == 0 &&
        code.substr(1) == fmt::format("{}{}", kind, size_of(type).value))
      return type;
  }
  throw InputError(fmt::format(
      "holds '{}'; save little-endian integers or floats of at most 8 bytes, or raw bytes with tofile",
      printable(code.substr(0, 20))));
}

void read_npy_header(DataFile& file) {
  std::string header = file.read({}, longest_npy_header);
  constexpr std::size_t length_at = 8;  // After the magic and the version.
  if (header.size() < length_at + 4 || !header.starts_with(npy_magic))
    throw InputError("is not a .npy file; give raw data another extension");
  const ElementType length_type = header[npy_magic.size()] == 1 ? ElementType::uint16 : ElementType::uint32;
  file.start =
      Bytes{length_at + static_cast<std::uint64_t>(number_in(header.substr(length_at), length_type))} +
      size_of(length_type);
  if (file.start.value > header.size())
    throw InputError(fmt::format("has a header that is cut short, or over {}", describe(longest_npy_header)));
  header.resize(file.start.value);
  file.size = file.size - file.start;
  file.type = npy_type(npy_field(header, "descr", "'\"", "'\""));
  std::vector<double> sides;
  for (const std::string& side : split(npy_field(header, "shape", "(", ")"), ","))
    if (!side.empty() && side != "1")
      sides.push_back(number_from<double>(side).value_or(0));
  if (sides.size() > 1 && trimmed(npy_field(header, "fortran_order", ":", ",}")) != "False")
    throw InputError("is in Fortran order; save numpy.ascontiguousarray of it, or of its transpose");
  const double promised =
      std::accumulate(sides.begin(), sides.end(), size_of(*file.type).real(), std::multiplies{});
  if (promised != file.size.real())
    throw InputError(fmt::format("has {} of data, but its header promises {:.0f}",
                                 counted(file.size.value, "byte"), promised));
  file.has_a_side_of_3 = sides.size() > 1 && (sides.back() == 3 ||
                                              (sides.size() == 2 && sides.front() == 3 && sides.back() != 4));
}

std::string_view format_like(std::string_view start) {
  constexpr auto formats =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"PK\3\4", "a .npz or other zip archive"},
                                                                    {"\x1F\x8B\x08", "a gzip archive"},
                                                                    {"\x89HDF", "an HDF5 file"},
                                                                    {"MATLAB 5", "a MATLAB file"},
                                                                    {"BZh", "a bzip2 archive"},
                                                                    {"\xFD"
                                                                     "7zXZ",
                                                                     "an xz archive"},
                                                                    {"\x28\xB5\x2F\xFD", "a zstd archive"},
                                                                    {"\x80\x04\x95", "a pickle"},
                                                                    {"\x80\x05\x95", "a pickle"},
                                                                    {"\x80\x02"
                                                                     "cnumpy",
                                                                     "a pickle"}});
  for (const auto& [magic, format] : formats)
    if (start.starts_with(magic))
      return format;
  // In any encoding: UTF-16 has a zero beside each letter, and a header may have some letters of its own.
  std::string letters{start};
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
    std::erase(letters, '\0');
  const auto has_one_of = [&](const char* some) { return letters.find_first_of(some) != letters.npos; };
  const auto is_text = [](char letter) {
    return (letter >= ' ' && letter <= '~') || (letter >= '\t' && letter <= '\r');
  };
  const bool is_nearly_all_text = std::ranges::count_if(letters, is_text) * 100 >= std::ssize(letters) * 97;
  return is_nearly_all_text && has_one_of("0123456789") && has_one_of("\n,; \t") && letters.size() > 4
             ? "text"
             : "";
}

}  // namespace

std::string DataFile::read(Bytes offset, Bytes most) const {
  std::string data;
  read_into(data, offset, most);
  return data;
}

void DataFile::read_into(std::string& data, Bytes offset, Bytes most) const {
  data.resize(std::min(most, size - offset).value);
  std::ifstream file{path, std::ios::binary};
  file.seekg(static_cast<std::streamoff>((start + offset).value));
  if (!file.read(data.data(), static_cast<std::streamsize>(data.size())))
    throw InputError(fmt::format("cannot read all of {}", printable(path.string())));
}

DataFile open_data_file(const std::filesystem::path& path) {
  try {
    std::error_code error;
    DataFile file{.path = path, .size = Bytes{std::filesystem::file_size(path, error)}};
    if (error)
      throw InputError("cannot be read: " + error.message());
    if (file.size > largest_data_file)
      throw InputError("is over the limit of " + describe(largest_data_file));
    if (equal_ignoring_case(path.extension().string(), ".npy") ||
        file.read({}, Bytes{npy_magic.size()}) == npy_magic)
      read_npy_header(file);
    else
      file.looks_like = format_like(file.read({}, KiB * 4));
    if (file.size == Bytes{0})
      throw InputError("holds no data");
    return file;
  } catch (const InputError& error) {
    throw InputError(printable(path.string()) + " " + error.what());
  }
}

}  // namespace clsweep
