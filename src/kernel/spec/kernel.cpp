#include "kernel/spec/kernel.hpp"

#include <algorithm>

namespace clsweep {

DataType Argument::type_in(const Variant& variant) const {
  DataType result = type.value_or(DataType{is_extent(role) ? ElementType::uint64 : variant.type});
  if (follows_variant)
    result.scalar = variant.type;
  return result;
}

std::size_t Kernel::count(Role role) const {
  return static_cast<std::size_t>(std::ranges::count(arguments, role, &Argument::role));
}

std::optional<Argument> Kernel::output() const {
  for (const Argument& argument : arguments)
    if (argument.role == Role::out || argument.role == Role::inout)
      return argument;
  return std::nullopt;
}

Variant Kernel::plain_variant(ElementType element_type, const std::string& hints) const {
  return {.kernel = name,
          .type = element_type,
          .hints = hints,
          .own = {takes_variants ? std::nullopt : std::optional{form}}};
}

std::size_t Kernel::owner_of(std::size_t index) const {
  const std::string& owner = arguments[index].same;
  return owner.empty() ? index
                       : static_cast<std::size_t>(std::ranges::find(arguments, owner, &Argument::name) -
                                                  arguments.begin());
}

}  // namespace clsweep
