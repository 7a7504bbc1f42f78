// Systems differ in their tar, or have none. The formats are POSIX's ustar, and RFC 1952 and 1951.

#include "files/tarball.hpp"

#include <chrono>
#include <numeric>
#include <set>

#include <fmt/format.h>
#include <boost/crc.hpp>

#include "base/files.hpp"

namespace clsweep {
namespace {

constexpr std::size_t tar_block = 512;

std::string in_whole_blocks(std::string bytes) {
  bytes.resize(divide_up(bytes.size(), tar_block) * tar_block);
  return bytes;
}

std::string tar_entry(const std::string& name, const std::string& content) {
  constexpr std::size_t checksum_place = 148;
  const auto now = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
  // Name, mode, user, group, size, time, checksum, type, link and version.
  std::string header = fmt::format(
      "{0}0000644{1}0000000{1}0000000{1}{2:011o}{1}{3:011o}{1}{4:8}0{5}ustar{1}00",
      name + std::string(100 - name.size(), '\0'), '\0', content.size(), now, "", std::string(100, '\0'));
  const unsigned sum = std::accumulate(header.begin(), header.end(), 0U,
                                       [](unsigned so_far, unsigned char byte) { return so_far + byte; });
  header.replace(checksum_place, 7, fmt::format("{:06o}{}", sum, '\0'));
  return in_whole_blocks(header) + in_whole_blocks(content);
}

std::string little_endian(std::size_t number, int bytes) {
  std::string text;
  for (; bytes > 0; --bytes, number >>= 8)
    text += static_cast<char>(number & 0xFF);
  return text;
}

// In stored blocks: a run's files are too small to be worth a library that compresses.
std::string as_gzip(std::string_view data) {
  constexpr std::size_t longest_block = 0xFFFF;
  std::string bytes{"\x1F\x8B\x08\0\0\0\0\0\0\xFF", 10};
  for (std::size_t start = 0; start < data.size(); start += longest_block) {
    const std::string_view block = data.substr(start, longest_block);
    const bool is_last = start + block.size() == data.size();
    bytes +=
        little_endian(is_last ? 1 : 0, 1) + little_endian(block.size(), 2) + little_endian(~block.size(), 2);
    bytes += block;
  }
  boost::crc_32_type crc;
  crc.process_bytes(data.data(), data.size());
  return bytes + little_endian(crc.checksum(), 4) + little_endian(data.size(), 4);
}

}  // namespace

std::string tarball_of(const std::filesystem::path& folder) {
  std::string tar;
  for (const auto& file : std::set<std::filesystem::path>(std::filesystem::directory_iterator{folder}, {}))
    tar += tar_entry((folder.filename() / file.filename()).generic_string(), read_file(file, GiB));
  return as_gzip(tar + std::string(2 * tar_block, '\0'));
}

}  // namespace clsweep
