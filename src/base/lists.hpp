#pragma once
// Lists made from lists, which C++20's ranges cannot collect. A function may be a pointer to a member.

#include <functional>
#include <map>
#include <set>
#include <type_traits>
#include <vector>

namespace clsweep {

template <class Items, class Part>
using PartOf = std::decay_t<std::invoke_result_t<Part, const typename Items::value_type&>>;

template <class Items, class Part>
auto vector_of(const Items& items, Part part) {
  std::vector<PartOf<Items, Part>> parts;
  parts.reserve(items.size());
  for (const auto& item : items)
    parts.push_back(std::invoke(part, item));
  return parts;
}

template <class Items, class Part>
auto set_of(const Items& items, Part part) {
  std::set<PartOf<Items, Part>> parts;
  for (const auto& item : items)
    parts.insert(std::invoke(part, item));
  return parts;
}

// Each group keeps the items' order.
template <class Items, class Key>
auto grouped_by(const Items& items, Key key) {
  std::map<PartOf<Items, Key>, std::vector<typename Items::value_type>> groups;
  for (const auto& item : items)
    groups[std::invoke(key, item)].push_back(item);
  return groups;
}

template <class Item, class Holds>
std::vector<const Item*> those_of(std::vector<const Item*> items, Holds holds) {
  std::erase_if(items, [&](const Item* one) { return !std::invoke(holds, *one); });
  return items;
}

template <class Item, class Items>
void append_to(std::vector<Item>& list, const Items& more) {
  list.insert(list.end(), more.begin(), more.end());
}

}  // namespace clsweep
