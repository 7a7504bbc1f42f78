#include "point/axes.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include <fmt/format.h>
#include <boost/algorithm/string/case_conv.hpp>

#include "base/command.hpp"
#include "base/list.hpp"
#include "point/hints.hpp"
#include "point/point.hpp"

namespace clsweep {
namespace {

template <class Value>
std::string to_word(const Value& value) {
  if constexpr (std::is_same_v<Value, std::string>)
    return value;
  else if constexpr (Named<Value>)
    return std::string{name(value)};
  else if constexpr (requires { value.has_value(); })
    return value ? to_word(*value) : "";
  else
    return std::to_string(value.value);
}

// Ties an entry of the table to its members.
template <auto in_key, auto in_variant = nullptr>
SweepAxis axis(SweepAxis entry) {
  entry.text = [](const WorkKey& work) { return to_word(work.*in_key); };
  entry.assign = [](WorkKey& work, const std::string& word) {
    work.*in_key = from_word<std::decay_t<decltype(work.*in_key)>>(word);
  };
  if constexpr (!std::is_null_pointer_v<decltype(in_variant)>) {
    entry.word = [](const Variant& variant) { return to_word(variant.*in_variant); };
    entry.set = [](Variant& variant, const std::string& word) {
      variant.*in_variant = from_word<std::decay_t<decltype(variant.*in_variant)>>(word);
    };
  }
  return entry;
}

template <class Convert>
Words each_once(std::string_view list, const Convert& convert) {
  std::set<decltype(convert(std::string{}))> values;
  for (const std::string& word : split(list, ","))
    values.insert(convert(word));
  return texts_of(values, [](const auto& value) { return to_word(value); });
}

Words real_types(std::string_view option, std::string_view list) {
  return each_once(list, [&](const std::string& word) {
    const auto type = from_name<ElementType>(word);
    if (type != ElementType::float32 && type != ElementType::float64)
      reject_value(option, word, "one of float, double");
    return *type;
  });
}

template <std::uint64_t most, std::uint64_t least = 1>
Words counts(std::string_view option, std::string_view list) {
  return texts_of(parse_counts(option, list, most, least), [](auto count) { return std::to_string(count); });
}

Words widths(std::string_view option, std::string_view list) {
  Words words = counts<16>(option, list);
  for (const std::string& word : words)
    if (!std::has_single_bit(from_word<Width>(word).value))
      reject_value(option, word, "1, 2, 4, 8 or 16");
  return words;
}

Words layouts(std::string_view option, std::string_view list) {
  Words words = each_once(list, [&](const std::string& word) {
    if (!from_name<Layout>(word) && !equal_ignoring_case(word, device_default))
      reject_value(option, word, "one of auto, " + all_names<Layout>());
    return from_name<Layout>(word);
  });
  std::ranges::replace(words, "", device_default);
  return words;
}

Words finishes(std::string_view option, std::string_view list) {
  const Words words = texts_of(split(list, ","), [](const std::string& word) {
    return equal_ignoring_case(word, "all") ? "launch,last-group,atomic,host" : word;
  });
  return each_once(join(words, ","), [&](const std::string& word) {
    if (!from_name<Finish>(word))
      reject_value(option, word, "one of all, " + all_names<Finish>());
    return *from_name<Finish>(word);
  });
}

std::string finish_macros(const Variant& variant) {
  return std::array{"", "#define SECOND_PASS\n", "#define FINISH_LAST_GROUP\n", "#define FINISH_ATOMIC\n", ""}
      .at(static_cast<std::size_t>(variant.finish));
}

// "launch" alone would not say that there are two.
std::string finish_label(const WorkKey& work) {
  if (work.finish == name(Finish::launch))
    return "second-pass";
  return is_finished(work) ? work.finish : "";
}

std::string type_label(const WorkKey& work) {
  return work.width > Width{1}
             ? fmt::format("{}{}", work.type.empty() ? "width " : work.type, work.width->value)
             : work.type;
}

std::string hint_macros(const Variant& variant) {
  std::string lines;
  for (std::string word : hint_words(variant.hints)) {
    if (const Hint* hint = find_hint(word))
      word = hint->definition;
    else
      word.replace(word.find('='), 1, " ");
    lines += word.empty() ? "" : "#define " + word + "\n";
  }
  return lines;
}

// The numbers themselves are arguments, so that a sweep of many needs few builds.
std::string offset_macros(const Variant& variant) {
  if (variant.offset == Elements{0} || variant.stride > Stride{1})
    return "";
  return variant.offset.value % variant.width.value == 0 ? "#define READ_SHIFTED\n"
                                                         : "#define READ_UNALIGNED\n";
}

}  // namespace

std::span<const SweepAxis> sweep_axes() {
  static const std::vector<SweepAxis> table{
      axis<&WorkKey::kernel, &Variant::kernel>({.name = "kernel"}),
      axis<&WorkKey::type, &Variant::type>({.name = "type",
                                            .label = type_label,
                                            .help = "float, double (default: float)",
                                            .parse = real_types,
                                            .macros =
                                                [](const Variant& v) {
                                                  return fmt::format("#define TYPE_DOUBLE {:d}\n",
                                                                     v.type == ElementType::float64);
                                                },
                                            .scope = KernelScope::all}),
      axis<&WorkKey::width, &Variant::width>(
          {.name = "width",
           .spelling = Spelling::count,
           .label = [](const WorkKey&) { return std::string{}; },  // It is in the type's.
           .help = "Elements per load: 1, 2, 4, 8, 16 (default: two variants, plain and wide)",
           .parse = widths,
           .macros = [](const Variant& v) { return fmt::format("#define WIDTH {}\n", v.width.value); }}),
      axis<&WorkKey::unroll, &Variant::unroll>(
          {.name = "unroll",
           .spelling = Spelling::count,
           .label =
               [](const WorkKey& work) { return work.unroll > Unroll{1} ? "x" + to_word(work.unroll) : ""; },
           .help = "Loads in flight for each array, up to 64",
           .parse = counts<64>,
           .macros = [](const Variant& v) { return fmt::format("#define UNROLL {}\n", v.unroll.value); }}),
      axis<&WorkKey::layout, &Variant::layout>(
          {.name = "layout",
           .label = [](const WorkKey& work) { return work.own.form ? "" : work.layout; },
           .labelled = Labelled::where_it_varies,
           .help = "How work-items divide the array: strided, contiguous, blocked or auto (the default: "
                   "strided on a GPU, contiguous on a CPU)",
           .parse = layouts,
           .macros =
               [](const Variant& v) {
                 return "#define LAYOUT_" + boost::to_upper_copy(to_word(v.layout)) + "\n";
               }}),
      axis<&WorkKey::hints, &Variant::hints>(
          {.name = "hints",
           .spelling = Spelling::exact,
           .help = "Cache and sub-group hints, alone or joined by +: none, " + all_hint_names(),
           .parse = [](std::string_view, std::string_view list) { return each_once(list, parse_hints); },
           .macros = hint_macros,
           .scope = KernelScope::all}),
      axis<&WorkKey::method>({.name = "method", .labelled = Labelled::where_it_varies}),
      axis<&WorkKey::array>(
          {.name = "array_bytes",
           .spelling = Spelling::size,
           .label = [](const WorkKey& work) { return work.array ? describe(*work.array) : ""; },
           .labelled = Labelled::where_it_varies}),
      axis<&WorkKey::finish, &Variant::finish>(
          {.name = "finish",
           .label = finish_label,
           .help = "How a reduction's partial results become one number: none, launch, last-group, atomic, "
                   "host, or all (default: none)",
           .parse = finishes,
           .macros = finish_macros}),
      axis<&WorkKey::stride, &Variant::stride>(
          {.name = "stride",
           .spelling = Spelling::count,
           .label =
               [](const WorkKey& work) {
                 return work.stride > Stride{1} ? "stride " + to_word(work.stride) : "";
               },
           .help = "Read every Nth element of each input, as 1..64x2; up to 1024 (default: 1)",
           .parse = counts<1024>,
           .macros = [](const Variant& v) -> std::string {
             return v.stride > Stride{1} ? "#define READ_STRIDED\n" : "";
           },
           .scope = KernelScope::readers}),
      axis<&WorkKey::offset, &Variant::offset>(
          {.name = "offset",
           .spelling = Spelling::whole,
           .label =
               [](const WorkKey& work) {
                 return work.offset > Elements{0} ? "offset " + to_word(work.offset) : "";
               },
           .help = "Start reading each input at this element, as 0..32; up to 4096 (default: 0)",
           .parse = counts<4096, 0>,
           .macros = offset_macros,
           .scope = KernelScope::readers}),
  };
  return table;
}

std::string label_of(const WorkKey& work, const std::function<bool(const SweepAxis&)>& wanted) {
  Words parts;
  for (const SweepAxis& entry : sweep_axes())
    if (wanted(entry))
      parts.push_back(entry.label != nullptr ? entry.label(work) : entry.text(work));
  std::erase(parts, "");
  return printable(join(parts, " "));
}

WorkKey work_key(const Point& point, Method method) {
  WorkKey work{.method = std::string{name(method)}, .array = point.array, .own = point.variant.own};
  for (const SweepAxis& axis : sweep_axes())
    if (axis.word != nullptr)
      axis.assign(work, axis.word(point.variant));
  return work;
}

std::string describe(const Variant& variant) {
  const WorkKey work = work_key({variant}, {});
  return label_of(work, [](const SweepAxis& axis) { return axis.word != nullptr; });
}

std::string describe(const Point& point) {
  return fmt::format("{}, {} of {}, {} arrays", describe(point.variant), counted(point.groups.value, "group"),
                     describe(shape_of(point)), describe(point.array));
}

}  // namespace clsweep
