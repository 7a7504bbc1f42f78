#include "kernel/spec/mistakes.hpp"

#include <vector>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace clsweep {

constexpr std::size_t most_mistakes_shown = 50;

void Mistakes::add(const std::string& key, const std::string& mistake) {
  const std::size_t dot = key.find('.');
  for (const std::string& near :
       {key, key.substr(0, dot + 1), std::string{dot != key.npos ? "arguments" : ""}})
    if (place_.lines.contains(near))
      return add(place_.lines.at(near), mistake);
  add(0, mistake);
}

void Mistakes::during(const std::string& key, const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    add(key, error.what());
  }
}

void Mistakes::throw_if_any() const {
  std::vector<std::string> lines;
  for (const auto& [line, mistake] : found_)
    if (lines.size() < most_mistakes_shown)
      lines.push_back(
          fmt::format("{}{}: {}", place_.file_name, line > 0 ? fmt::format(":{}", line) : "", mistake));
  if (lines.size() < found_.size())
    lines.push_back(fmt::format("and {} more", with_commas(found_.size() - lines.size())));
  if (!lines.empty())
    throw InputError(join(lines, "\n"));
}

}  // namespace clsweep
