#pragma once
// A user's kernel from its source and its descriptor, whose format is in docs/kernels.md.

#include <filesystem>
#include <functional>

#include "kernel/spec/kernel.hpp"

namespace clsweep {

struct TextFile {
  std::string name;
  std::string text;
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

// With no arguments yet, and with the headers that lie beside it.
Kernel undescribed_kernel(const TextFile& source, const std::string& descriptor_name);

// All that needs no compiler; `declare` does the rest. Throws an InputError that lists every mistake.
Kernel user_kernel(const TextFile& source, const TextFile& descriptor);

// The rules that join several keys.
void check_description(const Kernel& kernel, Mistakes& mistakes);
// Throws an InputError unless every expression has a value at this point that fits its type and its file.
void check_point(const Kernel& kernel, const Point& point);

}  // namespace clsweep
