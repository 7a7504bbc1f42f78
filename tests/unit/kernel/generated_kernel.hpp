// A kernel with its arrays and two launches, made from a seed, and the truth about it.
#pragma once

#include <numeric>
#include <random>
#include <span>
#include <tuple>

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>

#include "kernel_parts.hpp"

namespace clsweep::model {

class GeneratedKernel {
 public:
  explicit GeneratedKernel(unsigned seed) : random_(seed) {
    choose_parts(seed);
    choose_launches();
    choose_arrays();
  }

  Form form;
  Pattern pattern;
  Inputs inputs;
  Launch own;
  Launch other;
  ByArray<Index> bytes{};  // Of each global array.

  [[nodiscard]] Outcome outcome(const Launch& launch, Data data = Data::as_tested, Index fewer = 0) const {
    Inputs given = inputs;
    given.data = data;
    given.n -= fewer;
    return play(given, launch, pattern.fence, [&](WorkItem& item) {
      if (item.stage == 0)
        for (const Index i : form.indices(item))
          pattern.work(item, i);
      if (pattern.end)
        pattern.end(item);
    });
  }

  [[nodiscard]] std::span<const std::uint32_t> b_contents() const {
    return std::span{inputs.indices}.first(static_cast<std::size_t>(bytes[b] / 4));
  }
  [[nodiscard]] bool is_reduction() const { return pattern.kind == Pattern::reduction; }
  [[nodiscard]] Index size_of(Array array, const Launch& launch) const {
    if (array == l)
      return launch.group_size() * (is_reduction() ? 4 : inputs.element);
    return array == h && is_reduction() ? 4 * launch.group_count() : bytes[array];
  }
  [[nodiscard]] bool overruns(const Outcome& outcome, const Launch& launch) const {
    return outcome.goes_below_zero || std::ranges::any_of(std::array{a, b, o, h, l}, [&](Array array) {
             return outcome.end[array] > size_of(array, launch);
           });
  }

  // Whether the other launch leaves the same results, whatever a holds. With `fewer`, for a smaller n.
  [[nodiscard]] bool may_change(Index fewer = 0) const {
    return std::ranges::all_of(std::array{Data::as_tested, Data::with_large_values}, [&](Data data) {
      const Outcome before = outcome(own, data, fewer);
      const Outcome after = outcome(other, data, fewer);
      if (overruns(before, own))
        return data != Data::as_tested || fewer > 0;  // No program makes this call.
      return !before.has_race() && !after.has_race() && !overruns(after, other) &&
             (is_reduction() ? before.total == after.total : before.contents == after.contents);
    });
  }

  [[nodiscard]] std::string source() const {
    return fmt::format(
        "typedef {0} S;\ntypedef {0}{1} T;\n#define W {2}\n#define IN {3}\n#define LID get_local_id(0)\n"
        "S first_of(T value) {{ return value{4}; }}\n"
        "#define LARGE(x) (first_of(x) > 100)\n#define WHOLE(x) (int)(first_of(x) * 64)\n{5}\n"
        "kernel void made(IN T* a, global const uint* b, global T* o, global int* h, local T* l, int n) {{\n"
        "{6}{7}\n{8}\n}}\n",
        scalar_, lanes_ > 1 ? std::to_string(lanes_) : "", row, is_constant_ ? "constant" : "global const",
        lanes_ > 1 ? ".s0" : "", pattern.helpers,
        is_reduction()                  ? "int total = 0;\n"
        : pattern.kind >= Pattern::trap ? "T last = 0;\n"
                                        : "",
        boost::replace_first_copy(form.text, "@", "\n  " + pattern.text + "\n"), pattern.ending);
  }

  // As of a program's call, so that other launches need a proof. b's data is in b.bin.
  [[nodiscard]] std::string descriptor() const {
    const auto sides = [&](const std::array<Index, 2>& both) {
      return form.has_rows ? fmt::format("{}x{}", both[0], both[1]) : std::to_string(both[0]);
    };
    const std::string small = scalar_ == "float" || scalar_ == "double" ? "" : "below = 100\n";
    return fmt::format(
        "kernel = made\narguments = a:in, b:in, o:inout, h:{}, l:scratch, n:value\nbytes = estimated\n"
        "captured = {} of {}\n{}[a]\nlength = {}\n{}[b]\nfile = b.bin\n[o]\nlength = "
        "{}\n{}[h]\n{}\n[n]\nvalue = {}\n",
        is_reduction() ? "partials" : "inout", sides(own.groups), sides(own.shape),
        form.covers_any_launch ? ""
        : form.has_rows        ? fmt::format("launch = each\nrange = {} x {}\n", row, inputs.n / row)
                               : fmt::format("launch = each\nrange = {}\n", inputs.n),
        bytes[a] / inputs.element, small, bytes[o] / inputs.element, small,
        is_reduction() ? "fold = sum" : fmt::format("below = 100\nlength = {}", bytes[h] / 4), inputs.n);
  }

 private:
  // The standard's distributions differ between libraries.
  Index below(Index end) { return static_cast<Index>(random_() % static_cast<std::uint64_t>(end)); }
  template <class Choice>
  Choice one_of(const std::vector<Choice>& choices) {
    return choices[random_() % choices.size()];
  }

  void choose_parts(unsigned seed) {
    std::vector<Pattern> patterns;
    for (const auto& some :
         {index_patterns(), language_patterns(), traps(), loop_traps(), group_patterns(), reductions()})
      patterns.insert(patterns.end(), some.begin(), some.end());
    // A prime stride visits every pattern in turn, and spreads a short run over all kinds.
    pattern = patterns[std::size_t{seed} * 107 % patterns.size()];
    do
      form = one_of(forms());
    while (pattern.kind == Pattern::tile ? form.family != Form::blind || form.has_rows
                                         : pattern.kind >= Pattern::loop_trap && !form.covers_any_launch);
    std::tie(scalar_, inputs.scalar) = one_of<std::pair<std::string, Index>>(
        {{"char", 1}, {"uchar", 1}, {"short", 2}, {"int", 4}, {"ulong", 8}, {"float", 4}, {"double", 8}});
    lanes_ = pattern.kind == Pattern::of_vectors ? one_of<Index>({4, 8}) : one_of<Index>({1, 1, 1, 2, 4});
    inputs.element = inputs.scalar * lanes_;
    is_constant_ = pattern.kind != Pattern::tile && below(6) == 0;
  }

  Launch launch_in(std::array<Index, 2> shape) {
    const auto cover = [](Index work, Index side) { return (work + side - 1) / side; };
    if (form.has_rows)
      return {{cover(row, shape[0]), cover(inputs.n / row, shape[1])}, shape};
    return {{form.covers_any_launch ? 1 + below(4) : cover(inputs.n, shape[0]), 1}, shape};
  }

  void choose_launches() {
    using Shapes = std::vector<std::array<Index, 2>>;
    inputs.n = form.family == Form::blind || form.has_rows ? 48 * (1 + below(2)) : 33 + below(60);
    own = launch_in(one_of(form.has_rows ? Shapes{{4, 2}, {4, 4}} : Shapes{{8, 1}, {16, 1}}));
    other = launch_in(one_of(form.has_rows ? Shapes{{2, 4}, {6, 2}, {12, 1}, {8, 3}}
                                           : Shapes{{2, 1}, {4, 1}, {7, 1}, {12, 1}, {32, 1}}));
  }

  // Most arrays just hold what the own launch needs. Some have room to spare, and some lack an element.
  void choose_arrays() {
    inputs.indices.resize(256);
    std::iota(inputs.indices.begin(), inputs.indices.end(), 0);
    const bool has_repeats = below(3) == 0;
    for (std::size_t i = 1; i < static_cast<std::size_t>(inputs.n); ++i) {
      std::uint32_t& earlier = inputs.indices[random_() % (i + 1)];
      std::swap(inputs.indices[i], earlier);
      if (has_repeats && i % 8 == 0)
        inputs.indices[i] = earlier;
    }
    const Outcome usual = outcome(own);
    const Outcome rare = outcome(own, Data::with_large_values);
    for (const Array array : {a, b, o, h}) {
      const Index element = array == b || array == h ? 4 : inputs.element;
      const Index needed = (std::max(usual.end[array], rare.end[array]) + element - 1) / element;
      const Index luck = below(24);
      bytes[array] = element * std::max<Index>(1, needed + (luck == 0 ? -1 : luck < 8 ? 40 : 0));
    }
  }

  std::mt19937 random_;
  std::string scalar_;
  Index lanes_ = 1;
  bool is_constant_ = false;
};

}  // namespace clsweep::model
