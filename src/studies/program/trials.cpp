#include "studies/program/trials.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "kernel/source/tokens.hpp"
#include "kernel/spec/data_file.hpp"
#include "studies/program/contents.hpp"

namespace clsweep::capture {
namespace {

constexpr int repeats_against_races = 5;
constexpr std::size_t probes_a_buffer = 8;
constexpr std::size_t probe_size = 64;  // A line of a cache.

}  // namespace

Trials::Trials(const SavedCall& call, Replay& replay, CrashGuard& guard)
    : replay_(replay), guard_(guard), captured_(replay.facts().launch) {
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const SavedArgument& argument = call.arguments[i];
    const Parameter& parameter = replay.facts().signature.parameters[i];
    has_local_arguments_ |= parameter.space == Space::local;
    if (!argument.buffer)
      continue;
    TrialBuffer& buffer = buffers_[*argument.buffer];
    buffer.is_const &= parameter.is_const;
    if (argument.buffer != i)
      continue;
    const bool is_whole = parameter.type && argument.size.value % parameter.type->size().value == 0;
    buffer.type = is_whole ? *parameter.type : DataType{ElementType::uint8};
    buffer.before = read_file(call.before(i), largest_data_file);
    if (std::filesystem::exists(call.after(i))) {
      buffer.after = read_file(call.after(i), largest_data_file);
      buffer.written = count_changed(buffer.before, buffer.after, buffer.type.scalar);
    }
  }
  for (int repeat = 0; repeat < 2 && !obstacle_; ++repeat)
    if (!guard_.attempt("its own launch", [&] { return reproduces(captured_scene(), captured_); }))
      obstacle_ =
          "its own launch does not give the captured outputs again, as with a race, or with state "
          "outside its arguments";
  for (const auto& [index, buffer] : buffers_)
    if (!obstacle_ && (!buffer.is_const || buffer.is_output()))
      guard_.attempt(fmt::format("marks in {}", index),
                     [&, which = index] { return mark_writes(which), true; });
  if (!obstacle_ && std::ranges::none_of(buffers_, [](const auto& one) { return one.second.is_output(); }))
    obstacle_ = "the saved call writes nothing, so no launch can be checked";
}

void Trials::load(std::size_t buffer, std::string_view bytes) {
  if (std::exchange(on_device_[buffer], bytes.data()) != bytes.data())
    replay_.write(buffer, bytes);
}

Trials::Scene Trials::captured_scene() const {
  Scene scene;
  for (const auto& [index, buffer] : buffers_) {
    scene.before[index] = buffer.before;
    if (buffer.is_output())
      scene.after[index] = buffer.after;
  }
  return scene;
}

std::optional<Seconds> Trials::run(const Scene& scene, const CapturedLaunch& launch, const Leeway& leeway) {
  for (const auto& [index, bytes] : scene.before)
    load(index, bytes);
  for (const auto& [index, bytes] : scene.after)
    on_device_.erase(index);
  if (leeway.fold) {
    const ElementType type = buffers_.at(leeway.partials).type.scalar;
    replay_.write(leeway.partials,
                  marks_unlike(std::string((size_of(type) * groups_in(launch).value).value, '\0'), type));
  }
  return replay_.run(launch);
}

bool Trials::outputs_match(const Scene& scene, const CapturedLaunch& launch, const Leeway& leeway) {
  return std::ranges::all_of(scene.after, [&](const auto& output) {
    const auto& [index, expected] = output;
    const ElementType type = buffers_.at(index).type.scalar;
    if (!leeway.fold || index != leeway.partials)
      return same_output(replay_.read(index, Bytes{expected.size()}), expected, scene.before.at(index), type);
    return same_fold(replay_.read(index, size_of(type) * groups_in(launch).value),
                     expected.substr(0, size_of(type).value * groups_in(captured_).value), type, *leeway.fold,
                     scene.is_telling ? Terms::whole : Terms::any);
  });
}

bool Trials::reproduces(const Scene& scene, const CapturedLaunch& launch, const Leeway& leeway) {
  const bool same = run(scene, launch, leeway) && outputs_match(scene, launch, leeway);
  if (!same)
    on_device_.clear();  // It may have written anywhere.
  return same;
}

// An output that held its result already would pass a launch that computes nothing.
void Trials::mark_writes(std::size_t index) {
  TrialBuffer& buffer = buffers_.at(index);
  const std::string_view expected = buffer.is_output() ? buffer.after : buffer.before;
  std::string marks = marks_unlike(expected, buffer.type.scalar);
  Scene scene = captured_scene();
  scene.before[index] = marks;
  scene.after[index] = expected;
  run(scene, captured_);
  const std::string_view result = replay_.read(index, Bytes{expected.size()});
  if (result == marks)
    return;
  const auto written = keep_written_marks(marks, result, expected, buffer.type.scalar);
  if (!written || *written < buffer.written || !reproduces(scene, captured_))
    return;
  if (!buffer.is_output())
    buffer.after = std::move(buffer.before);
  buffer.before = std::move(marks);
  buffer.written = *written;
  buffer.has_marks = true;
}

const Trials::Scene& Trials::telling_scene(std::optional<Fold> fold) {
  fold = fold.value_or(Fold::sum);
  if (telling_ && telling_fold_ == fold)
    return *telling_;
  on_device_.clear();
  telling_bytes_.clear();
  telling_fold_ = fold;
  telling_ = captured_scene();
  Scene scene = *telling_;
  for (const auto& [index, buffer] : buffers_)
    if (is_floating(buffer.type.scalar) && !buffer.has_marks) {
      scene.before[index] = telling_bytes_.emplace_back(
          telling_reals(Bytes{buffer.before.size()}, buffer.type.scalar, fold, index));
      scene.is_telling = true;
    }
  if (scene.is_telling && guard_.attempt("other data", [&] { return run(scene, captured_).has_value(); })) {
    for (auto& [index, bytes] : scene.after)
      bytes = telling_bytes_.emplace_back(replay_.read(index, Bytes{bytes.size()}));
    telling_ = scene;
  }
  return *telling_;
}

bool Trials::holds(const CapturedLaunch& launch, const Leeway& leeway) {
  const std::string trial = fmt::format("{} of {}", sides_text(launch.groups), describe(launch.shape));
  return guard_.attempt(trial, [&] {
    if (!reproduces(captured_scene(), launch, leeway))
      return false;
    const Scene& scene = telling_scene(leeway.fold);
    // A launch that skips most of the data can still meet its extreme by chance.
    return scene.is_telling ? reproduces(scene, launch, leeway)
                            : leeway.fold.value_or(Fold::sum) == Fold::sum;
  });
}

// Fewer groups first: they cannot overrun a buffer.
bool Trials::takes_other_counts(const Leeway& leeway) {
  const std::uint64_t groups = captured_.groups[0];
  const auto with = [&](std::uint64_t count) { return holds({{count, 1, 1}, captured_.shape}, leeway); };
  return (groups == 1 || with(divide_up(groups, 4))) && with(groups * 2);
}

bool Trials::takes_other_sizes(const Leeway& leeway) {
  if (replay_.facts().signature.required_shape)
    return false;
  for (const bool larger : {true, false})
    for (std::size_t i = 0; i < captured_.groups.size(); ++i) {
      CapturedLaunch launch = captured_;
      const std::uint32_t side = captured_.shape.sides[i];
      const std::uint64_t range = captured_.groups[i] * side;
      if (larger ? !leeway.may_grow || (range == 1 && i > 0) : side == 1)
        continue;
      launch.shape.sides[i] = larger ? side * 2 : side / 2;
      if (leeway.freedom == Freedom::each)
        launch.groups[i] = divide_up(range, launch.shape.sides[i]);
      if (holds(launch, leeway))
        return true;
    }
  return false;
}

// The least demanding change to the program first, unless another gives far more to choose from.
std::vector<Leeway> Trials::candidates() const {
  const bool is_line = captured_.shape.dimensions() == 1 && groups_in(captured_).value == captured_.groups[0];
  // No check is sure to see local memory overrun, and how a tile's size follows its sides is unknown.
  const bool may_grow = !replay_.facts().has_own_local_arrays && (is_line || !has_local_arguments_);
  // Where few work-items find anything to do, as in a step of a graph search, the outputs can match without
  // the others. So only a kernel that asks for the launch's size, and loops, may get fewer.
  const auto reached = tokens_reached(replay_.facts().source, replay_.facts().signature.entry);
  const bool loops = reached.contains("for") || reached.contains("while");
  std::vector<Leeway> all;
  const auto add = [&](std::optional<Fold> fold, std::size_t partials) {
    if (is_line && loops && asks_for_the_launch(reached))
      all.push_back({Freedom::any, false, may_grow, fold, partials});
    all.push_back({Freedom::each, false, may_grow, fold, partials});
  };
  add(std::nullopt, 0);
  for (const auto& [index, buffer] : buffers_) {
    // Results that are all zero would fold alike under any launch.
    const std::size_t used = (size_of(buffer.type.scalar) * buffer.written.value).value;
    if (buffer.has_marks && buffer.type.lanes == 1 && buffer.written.value == groups_in(captured_).value &&
        buffer.after.find_first_not_of('\0') < used &&
        buffer.before.substr(used) == buffer.after.substr(used))
      for (const Fold fold : values_of<Fold>())
        add(fold, index);
  }
  if (loops && reached.contains("get_local_size"))
    all.push_back({Freedom::same_groups, false, may_grow});
  return all;
}

Leeway Trials::find_leeway() {
  for (Leeway leeway : candidates()) {
    if (leeway.freedom == Freedom::any ? !takes_other_counts(leeway) : !takes_other_sizes(leeway))
      continue;
    leeway.size_is_fixed = leeway.freedom == Freedom::any && !takes_other_sizes(leeway);
    return leeway;
  }
  return {};
}

// Spoils a line at a few places, one at a time, and sees whether the outputs notice.
Share Trials::share_read(std::size_t index) {
  const TrialBuffer& buffer = buffers_.at(index);
  const Scene scene = captured_scene();
  const std::size_t size = std::min(probe_size, buffer.before.size());
  std::size_t noticed = 0;
  for (std::size_t probe = 0; probe < probes_a_buffer; ++probe) {
    const std::size_t at =
        (buffer.before.size() - size) * (2 * probe + 1) / (2 * probes_a_buffer) / size * size;
    const std::string_view line = std::string_view{buffer.before}.substr(at, size);
    const std::string marks = marks_unlike(line, buffer.type.scalar);
    load(index, buffer.before);
    replay_.write(index, marks, Bytes{at});
    run(scene, captured_);
    // In a buffer that is also written, marks that stay are no sign of reading.
    if (buffer.is_output() && replay_.read(index, Bytes{at + size}).substr(at) == marks)
      replay_.write(index, std::string_view{buffer.after}.substr(at, size), Bytes{at});
    noticed += outputs_match(scene, captured_) ? 0U : 1U;
    replay_.write(index, line, Bytes{at});
  }
  // The last place that was noticed may be the very end of what is read.
  return Share{
      noticed == probes_a_buffer ? 1 : std::max(0.0, static_cast<double>(noticed) - 1) / probes_a_buffer};
}

Bytes Trials::estimate_traffic() {
  Bytes total;
  for (const auto& [index, buffer] : buffers_) {
    total = total + size_of(buffer.type.scalar) * buffer.written.value;
    const Bytes size{buffer.before.size()};
    if (!buffer.has_marks && !obstacle_)
      guard_.attempt(fmt::format("probes of {}", index), [&, which = index] {
        total = total + Bytes{static_cast<std::uint64_t>(size.real() * share_read(which).value)};
        return true;
      });
  }
  return total;
}

Trials::Verdict Trials::confirm(const CapturedLaunch& launch, const Leeway& leeway) {
  if (!holds(launch, leeway))
    return Verdict::differs;
  const Scene scene = captured_scene();
  int wins = 0;
  const bool same =
      guard_.attempt(fmt::format("{} of {} again", sides_text(launch.groups), describe(launch.shape)), [&] {
        for (int repeat = 0; repeat < repeats_against_races; ++repeat) {
          const auto own = run(scene, captured_);
          const auto other = run(scene, launch, leeway);
          if (!own || !other || !outputs_match(scene, launch, leeway))
            return false;
          wins += *other < *own ? 1 : 0;
        }
        return true;
      });
  return !same ? Verdict::differs : wins == repeats_against_races ? Verdict::faster : Verdict::no_faster;
}

}  // namespace clsweep::capture
