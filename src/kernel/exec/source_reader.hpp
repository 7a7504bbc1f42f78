// Reads a user's source as this device's compiler does, once for each text.
#pragma once

#include <future>
#include <map>
#include <memory>

#include "device/context.hpp"
#include "kernel/source/reading.hpp"

namespace clsweep {

// What the device's compiler makes of these names, after `text`. Throws BuildFault.
MacroValues ask_for_macros(Context& context, const std::string& text, const std::string& options,
                           const std::set<std::string>& names);

class SourceReader {
 public:
  explicit SourceReader(Context& context) : context_(context) {}

  // Both throw NotObserved, again at no cost.
  const ParsedSource& parsed(const DescribedSource& kernel, const Point& point);
  // The driver's signature must bear Clang's out.
  const KernelReading& reading(const DescribedSource& kernel, const Point& point);

 private:
  Context& context_;
  std::map<std::string, std::shared_future<std::unique_ptr<ParsedSource>>> parsed_;
  std::map<std::pair<const ParsedSource*, std::string>, std::shared_future<KernelReading>> readings_;
};

}  // namespace clsweep
