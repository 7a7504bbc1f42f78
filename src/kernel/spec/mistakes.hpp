#pragma once

#include <functional>
#include <map>
#include <string>

namespace clsweep {

// Where a descriptor says what, for messages. Keys in a section are SECTION.KEY.
struct DescriptorPlace {
  std::string file_name;
  std::map<std::string, std::size_t> lines;
  std::string text;
  std::string inferred;  // What completes it.
};

// Gathers a descriptor's mistakes, so that one run names them all.
class Mistakes {
 public:
  explicit Mistakes(const DescriptorPlace& place) : place_(place) {}

  // At the line of that key or else, for a key of a section, of the section or of `arguments`.
  void add(const std::string& key, const std::string& mistake);
  void add(std::size_t line, const std::string& mistake) { found_.emplace(line, mistake); }
  // Adds any InputError that the work throws.
  void during(const std::string& key, const std::function<void()>& work);
  void throw_if_any() const;

 private:
  const DescriptorPlace& place_;
  std::multimap<std::size_t, std::string> found_;
};

}  // namespace clsweep
