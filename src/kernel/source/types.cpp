#include "kernel/source/types.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "base/text.hpp"

namespace clsweep {

std::string without_qualifiers(std::string_view type) {
  static const std::set<std::string> qualifiers{
      "",        "const",     "volatile",  "restrict",    "signed",       "__global",    "__constant",
      "__local", "__private", "__generic", "__read_only", "__write_only", "__read_write"};
  std::vector<std::string> words = split(type, " ");
  std::erase_if(words, [](const std::string& word) { return qualifiers.contains(word); });
  return join(words, " ");
}

bool is_image(std::string_view type) {
  // Nothing else has an access qualifier, but for a pipe.
  return (type.find("__read_") != type.npos || type.find("__write_only") != type.npos) &&
         without_qualifiers(type).starts_with("image");
}

bool is_sampler(std::string_view type) {
  return type.ends_with("sampler_t") && without_qualifiers(type) == "sampler_t";
}

Types::Types(const Node& root) {
  const Node* unnamed = nullptr;
  for_each_node(root, [&](const Node& node) {
    if (node.is(NodeKind::record) && !node.children.empty()) {
      records_[node.name] = &node;
      unnamed = node.name.empty() ? &node : nullptr;
    } else if (node.is(NodeKind::type_alias) && unnamed != nullptr && node.contains(*unnamed)) {
      records_[node.name] = unnamed;
    } else if (node.is(NodeKind::type_alias) && without_qualifiers(node.plain_type) != node.name) {
      aliases_[node.name] = node.plain_type;
    }
  });
}

// Without qualifiers, array sides, tags or aliases.
std::string Types::resolved(std::string_view type) const {
  std::string name = without_qualifiers(type.substr(0, type.find('[')));
  for (const std::string_view tag : {"struct ", "union "})
    if (name.starts_with(tag))
      return name.substr(tag.size());
  const auto alias = aliases_.find(name);
  return alias == aliases_.end() || data_type_from(name) ? name : resolved(alias->second);
}

std::optional<DataType> Types::numbers_in(std::string_view type) const {
  const std::string name = resolved(type);
  if (const std::size_t vector = name.find(" __attribute__((ext_vector_type("); vector != std::string::npos) {
    const auto scalar = numbers_in(name.substr(0, vector));
    const auto lanes = number_from<std::uint64_t>(split(name, "()").at(3));
    return scalar && lanes ? std::optional{DataType{scalar->scalar, std::bit_ceil(*lanes)}} : std::nullopt;
  }
  if (const std::size_t atomic = name.find("_Atomic("); atomic != std::string::npos)
    return numbers_in(split(name, "()").at(1));
  return data_type_from(name.starts_with("enum ")           ? "int"
                        : name == "bool" || name == "_Bool" ? "uchar"
                                                            : name);
}

void Types::gather_scalars(std::string_view type, std::vector<ElementType>& scalars) const {
  const auto record = is_pointer(type) ? records_.end() : records_.find(resolved(type));
  if (record == records_.end())
    return scalars.push_back(numbers_in(type).value_or(DataType{ElementType::uint8}).scalar);
  for (const Node& field : record->second->children)
    if (field.is(NodeKind::field))
      gather_scalars(field.plain_type, scalars);
}

DataType Types::struct_of(std::string_view type, Bytes size) const {
  std::vector<ElementType> scalars;
  gather_scalars(type, scalars);
  scalars.resize(std::max<std::size_t>(1, scalars.size()), ElementType::uint8);
  // Random integers would be denormal reals, which are slow. Two random floats are a usual double.
  const ElementType best = std::ranges::min(scalars, {}, [](ElementType scalar) {
    return std::pair{is_floating(scalar) ? scalar : ElementType::int8, size_of(scalar)};
  });
  const ElementType scalar = size.value % size_of(best).value == 0 ? best : ElementType::uint8;
  const bool is_uniform = std::ranges::count(scalars, scalar) == std::ssize(scalars);
  return {scalar, size.value / size_of(scalar).value,
          is_uniform ? Aggregate::uniform_struct : Aggregate::mixed_struct};
}

}  // namespace clsweep
