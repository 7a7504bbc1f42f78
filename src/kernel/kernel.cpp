#include "kernel/kernel.hpp"

#include <algorithm>

namespace clsweep {

std::size_t Kernel::count(Role role) const {
  return static_cast<std::size_t>(std::ranges::count(arguments, role, &Argument::role));
}

std::optional<Argument> Kernel::output() const {
  for (const Argument& argument : arguments)
    if (argument.role == Role::out || argument.role == Role::inout)
      return argument;
  return std::nullopt;
}

bool Kernel::needs_spare_array() const {
  return !reference.empty() || (has(Role::inout) && !expected.empty());
}

Bytes Kernel::traffic(Elements elements, ElementType element_type) const {
  const std::uint64_t streams = count(Role::in) + count(Role::out) + 2 * count(Role::inout);
  return bytes_per_element.value_or(size_of(element_type) * streams) * elements.value;
}

std::uint64_t arrays_needed(const std::vector<Kernel>& kernels) {
  std::size_t inputs = 0;
  std::size_t others = 0;
  for (const Kernel& kernel : kernels) {
    inputs = std::max(inputs, kernel.count(Role::in));
    others =
        std::max<std::size_t>(others, (kernel.output() ? 1U : 0U) + (kernel.needs_spare_array() ? 1U : 0U));
  }
  return inputs + others;
}

}  // namespace clsweep
