#include "kernel/check/user_checker.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "kernel/source/source.hpp"
#include "kernel/spec/geometry.hpp"

namespace clsweep {
namespace {

constexpr Share least_written{0.9};
constexpr Share loosest_fold{0.05};  // A sum that rounding may spoil by more proves little.
constexpr Elements margin{1024};     // Ahead of a window, where a launch must change nothing.
constexpr Elements magnitude_sample{4096};

// Whether it is judged as a whole, and not element by element.
bool is_folded(const Kernel& kernel, const Argument& argument) {
  return argument.expect.empty() && (argument.fold || follows_launch(kernel, argument));
}

void doubt_launch(Check& check, Flag flag, const std::string& cause) {
  check.flags.set(flag);
  check.note += (check.note.empty() || cause.empty() ? "" : "; ") + cause;
}

// An absolute tolerance of the usual size would pass any result in data that is all tiny. A result that is
// worked out in another way can differ by the rounding of its terms, so it gets more room.
enum class Rounding { same, other };

float tolerance_floor(GuardedArray& array, Window part, Rounding rounding) {
  constexpr long double terms_over_results = 64;
  const std::string bytes = array.read(array.wanted(), {part.first, std::min(part.count, magnitude_sample)});
  std::vector<long double> magnitudes{0};
  for (std::size_t at = 0; at < bytes.size(); at += size_of(array.scalar()).value)
    if (const long double value = number_in(std::string_view{bytes}.substr(at), array.scalar());
        std::isfinite(value) && value != spoiled_value(array.scalar()))
      magnitudes.push_back(std::min(std::abs(value), 1.0L));
  std::ranges::sort(magnitudes);
  if (rounding == Rounding::same)
    return static_cast<float>(magnitudes[magnitudes.size() / 2]);
  return magnitudes.back() == 0 ? 1
                                : static_cast<float>(std::min(magnitudes.back() * terms_over_results, 1.0L));
}

// The additions that follow one another: a work-item's own, a group's, and those of groups that share a
// total.
double chain_of(const Point& point, Elements terms, const Folded& folded) {
  return terms.real() / (point.groups * point.group_size).real() + point.group_size.real() +
         point.groups.real() / static_cast<double>(std::max<std::uint64_t>(folded.stored, 1));
}

// A work-item for each element, and no more: a reference need not test its bounds.
Point reference_point(const Kernel& kernel, const Point& point, Window window) {
  if (kernel.form == LaunchForm::each)
    return covering_point(kernel, point.variant, point.array,
                          required_shape(kernel, point.variant).value_or(kernel.trusted_shape));
  const GroupSize size{std::gcd(window.count.value, kernel.trusted_shape.size().value)};
  return {point.variant, point.array, Workgroups{window.count.value / size.value}, size};
}

}  // namespace

UserChecker::UserChecker(Context& context, SupportPrograms& supports, const Kernel& kernel,
                         const Point& point)
    : context_(context), kernel_(kernel), arrays_(context, supports, kernel, point) {}

void UserChecker::prepare(BoundKernel& bound) {
  rehearse(bound);
  attach(bound);
  // Pass after pass in place can wear values down to zeros or infinities, which compress.
  for (const std::size_t index : arrays_.outputs())
    if (kernel_.arguments[index].role == Role::inout)
      arrays_[index].reset(arrays_[index].whole());
  context_.queue.finish();
}

// An array that is made anew loses its second buffer.
void UserChecker::attach(BoundKernel& bound) {
  arrays_.attach(bound);
  for (const auto& [index, wanted] : wanted_)
    if (!wanted.folded && wanted.size != arrays_[index].size())
      is_stale_ = true;
}

// Far too many work-items would leap the guards, so a few too many go first.
void UserChecker::rehearse(const BoundKernel& bound) {
  if (rehearsed_ || form_advice(kernel_).empty())
    return;
  Point point = covering_point(kernel_, bound.point.variant, bound.point.array, shape_of(bound.point));
  point.groups = point.groups + Workgroups{1};
  if (bound.point.groups <= point.groups)
    return;
  BoundKernel rehearsal{context_, kernel_, point, kernel_.entry};
  arrays_.attach(rehearsal);
  arrays_.run(rehearsal, {Elements{0}, bound.length()});
  rehearsed_ = true;
}

// A compiler drops the loads of an input on which no output depends.
void UserChecker::find_unused_inputs(const Point& trusted, Window window) {
  unused_.emplace();
  std::optional<BoundKernel> bound;
  const auto outputs_checksum = [&] {
    arrays_.reset(window);
    arrays_.run(*bound, window);
    std::uint64_t sum = 0;
    for (const std::size_t index : arrays_.outputs())
      sum += static_cast<std::uint64_t>(arrays_[index].checksum(arrays_.part_of(index, window)));
    return sum;
  };
  std::uint64_t usual = 0;
  for (const std::size_t index : arrays_.owners()) {
    const Argument& input = kernel_.arguments[index];
    const auto is_expected_of = [&](const Argument& output) {
      return output.expect.find(input.name + "[") != std::string::npos;
    };
    if (input.role != Role::in || input.file || kernel_.bytes || kernel_.bytes_are_estimated ||
        arrays_.is_overwritten(index) || std::ranges::any_of(kernel_.arguments, is_expected_of))
      continue;
    if (!bound) {
      arrays_.attach(bound.emplace(context_, kernel_, trusted, kernel_.entry));
      usual = outputs_checksum();
    }
    arrays_[index].disturb(arrays_[index].whole());
    if (outputs_checksum() == usual)
      unused_->push_back(index);
    arrays_[index].reset(arrays_[index].whole());
  }
}

void UserChecker::set_standard(const Standard& standard) {
  if (!std::exchange(is_stale_, false) && standard_ == standard)
    return;
  standard_.reset();
  wanted_.clear();
  std::optional<BoundKernel> bound;
  for (const std::size_t index : arrays_.outputs()) {
    const Argument& output = kernel_.arguments[index];
    const bool folded = is_folded(kernel_, output);
    if (!output.expect.empty() || (folded && !output.fold && kernel_.reference.empty()))
      continue;
    if (!output.expected_file && !bound) {
      arrays_.attach(bound.emplace(context_, kernel_, standard.point,
                                   kernel_.reference.empty() ? kernel_.entry : kernel_.reference));
      arrays_.reset(standard.window);
      arrays_.run(*bound, standard.window);
    }
    GuardedArray& array = arrays_[index];
    const auto& file = output.expected_file;
    const Window part = arrays_.part_of(index, standard.window);
    Wanted& wanted = wanted_[index] = {file ? file->size : array.size()};
    if (folded)
      wanted.folded =
          fold_partials(file ? file->read({}, file->size) : array.read(array.buffer(), part), array.scalar());
    else if (!file)
      array.copy_to_wanted(part);
    else if (file->size == array.size())
      array.load_wanted(*file);
    if (!folded)
      wanted.floor =
          tolerance_floor(array, part, kernel_.reference.empty() ? Rounding::same : Rounding::other);
  }
  standard_ = standard;
}

// Before the launch, since a kernel that works in place destroys what they are worked out from.
void UserChecker::store_expectations(const BoundKernel& bound, Window window) {
  for (const std::size_t index : arrays_.outputs()) {
    if (kernel_.arguments[index].expect.empty())
      continue;
    const cl::Program& program =
        build_kernel(context_, kernel_, bound.point, expectation_source(kernel_, bound.point.variant));
    Operands operands{.buffers = bound.arrays(), .length = bound.length()};
    operands.buffers.insert(operands.buffers.begin(), arrays_[index].wanted());
    for (const Argument& argument : kernel_.arguments)
      if (argument.role == Role::value && !argument.type_in(bound.point.variant).is_struct)
        operands.values.push_back(value_at(kernel_, argument, bound.point));
    arrays_[index].support().run_other({program, fmt::format("clsweep_expect_{}", index).c_str()},
                                       arrays_.part_of(index, window), operands);
    wanted_[index] = {arrays_[index].size()};
    wanted_[index].floor = tolerance_floor(arrays_[index], arrays_.part_of(index, window), Rounding::other);
  }
}

std::string UserChecker::standard_name(std::size_t index) const {
  if (const auto& file = kernel_.arguments[index].expected_file)
    return printable(file->path.filename().string());
  if (!kernel_.reference.empty())
    return "the reference";
  const Point& point = standard_->point;
  return fmt::format("the trusted launch ({} of {}{}{})", counted(point.groups.value, "group"),
                     describe(shape_of(point)), point.variant.hints.empty() ? "" : ", ", point.variant.hints);
}

std::optional<std::string> UserChecker::element_problem(std::size_t index, Window window, Check& check) {
  const Argument& output = kernel_.arguments[index];
  GuardedArray& array = arrays_[index];
  const Window part = arrays_.part_of(index, window);
  const std::string all = with_commas(part.count.value);
  const std::string which = arrays_.outputs().size() > 1 ? "elements of " + output.name : "output elements";
  const bool is_stated = !output.expect.empty() || !kernel_.reference.empty();
  // A launch that skips most of its output cannot have moved the bytes that are counted.
  if (!kernel_.bytes && !kernel_.bytes_are_estimated && !output.file && output.expect.empty() &&
      (output.role == Role::out || !is_stated) && (part == window || !kernel_.has(Role::first)))
    if (const Elements written = part.count - array.unchanged(part);
        written / part.count < least_written.value) {
      const std::string few = fmt::format("only {} of {} {} changed", with_commas(written.value), all, which);
      if (output.role == Role::out)
        return few + "; loop over all of them, or give 'expect' or 'bytes'";
      // In place, an element may have been given the value that it had.
      doubt_launch(check, Flag::overcounted, few + "; give 'expect' or 'bytes'");
    }
  if (!wanted_.contains(index) || wanted_.at(index).size != array.size()) {
    doubt_launch(check, Flag::unchecked, output.name + " has another length than in the trusted launch");
    return std::nullopt;
  }
  const auto tolerance = static_cast<float>(kernel_.tolerance.value);
  const Operands operands{
      .buffers = {array.buffer(), array.wanted()},
      .numbers = {std::bit_cast<cl_uint>(tolerance), std::bit_cast<cl_uint>(wanted_.at(index).floor)}};
  const Elements bad = part.count - array.support().tally("count_agreeing", part, operands).good;
  check.flags.set(Flag::self_checked, check.flags.has(Flag::self_checked) || !is_stated);
  if (bad == Elements{0})
    return std::nullopt;
  return fmt::format("{} of {} {} {}", with_commas(bad.value), all, which,
                     is_stated ? "are wrong" : "differ from " + standard_name(index));
}

std::optional<std::string> UserChecker::fold_problem(std::size_t index, const Point& point, Window window,
                                                     Check& check) {
  const Argument& output = kernel_.arguments[index];
  GuardedArray& array = arrays_[index];
  const Folded got =
      fold_partials(array.read(array.buffer(), arrays_.part_of(index, window)), array.scalar());
  const bool is_vouched_for = std::ranges::any_of(
      arrays_.outputs(), [&](std::size_t other) { return !is_folded(kernel_, kernel_.arguments[other]); });
  if (output.role == Role::partials && got.stored < point.groups.value && (output.fold || !is_vouched_for))
    return "some groups stored no partial result, so their loads may never have run";
  const auto found = wanted_.find(index);
  if (found == wanted_.end() || found->second.folded->stored == 0) {
    doubt_launch(check, Flag::unchecked, "");
    return std::nullopt;
  }
  const Folded& wanted = *found->second.folded;
  // A reference may add up everything in one work-item.
  const double chain = chain_of(point, window.count, got) +
                       (kernel_.reference.empty() ? chain_of(standard_->point, window.count, wanted)
                                                  : window.count.real() / static_cast<double>(wanted.stored));
  const auto agrees = [&](Fold fold) {
    return folds_agree(got, wanted, fold, array.scalar(), kernel_.tolerance, chain);
  };
  const Fold fold = output.fold.value_or(Fold::sum);
  if (output.fold ? !agrees(fold) : std::ranges::none_of(values_of<Fold>(), agrees))
    return fmt::format("the {} of {} is {:.7g}, but {} gives {:.7g}", name(fold), output.name,
                       static_cast<double>(got.results[fold]), standard_name(index),
                       static_cast<double>(wanted.results[fold]));
  if (!std::isfinite(wanted.magnitudes) && fold == Fold::sum)
    doubt_launch(check, Flag::unchecked, fmt::format("the sum of {} is not finite", output.name));
  else if (fold == Fold::sum && rounding_of(array.scalar(), chain) > loosest_fold)
    doubt_launch(check, Flag::unchecked, "its sums are so long that rounding could hide an error");
  else if (kernel_.reference.empty())
    check.flags.set(Flag::self_checked);
  return std::nullopt;
}

Check UserChecker::check_against(const Standard& standard, BoundKernel& bound, Window window) {
  arrays_.attach(bound);
  set_standard(standard);
  attach(bound);
  const Elements ahead = std::min(window.first, margin);
  const Window before{window.first - ahead, ahead};
  arrays_.reset({before.first, ahead + window.count});
  store_expectations(bound, window);
  Check check{.launch = arrays_.run(bound, window)};
  for (const std::size_t index : arrays_.outputs()) {
    if (is_folded(kernel_, kernel_.arguments[index]))
      check.problem = fold_problem(index, bound.point, window, check);
    else if (arrays_.part_of(index, window) == window && arrays_[index].unchanged(before) != ahead)
      check.problem =
          "the kernel writes ahead of its window; see that 'first' and 'count' are in the right order";
    else
      check.problem = element_problem(index, window, check);
    if (check.problem) {
      *check.problem += form_advice(kernel_);
      break;
    }
  }
  return check;
}

void UserChecker::judge_traffic(const Point& point, Check& check) {
  Bytes most;
  for (const std::size_t index : arrays_.owners()) {
    const Argument& argument = kernel_.arguments[index];
    if (arrays_.is_overwritten(index))
      doubt_launch(check, Flag::unchecked,
                   fmt::format("the kernel writes {}, so make its role inout", argument.name));
    if (std::ranges::count(*unused_, index) > 0)
      doubt_launch(check, Flag::overcounted,
                   fmt::format("no output depends on {}, so it may never be read", argument.name));
    most =
        most + arrays_[index].size() * (is_written(argument.role) || arrays_.is_overwritten(index) ? 2 : 1);
  }
  if (const Bytes counted_bytes = traffic(kernel_, point, elements_in(point.array, point.variant.type));
      counted_bytes > most)
    doubt_launch(
        check, Flag::overcounted,
        fmt::format("the descriptor counts {}, but reading each array and writing each output once moves {}",
                    describe(counted_bytes), describe(most)));
}

Check UserChecker::check(BoundKernel& bound, Window window) {
  const Point& point = bound.point;
  Point trusted = trusted_point(kernel_, point.variant.type, point.array, window.count);
  if (!unused_)
    find_unused_inputs(trusted, window);
  Check check = check_against(
      {kernel_.reference.empty() ? trusted : reference_point(kernel_, point, window), window}, bound, window);
  // The first format did not ask that macros leave the result alone.
  if (const std::string own = definitions_in(point.variant);
      check.problem && check.flags.has(Flag::self_checked) && kernel_.in_first_format &&
      own != trusted.variant.hints) {
    const std::string first = std::exchange(trusted.variant.hints, own);
    const Shape shape = required_shape(kernel_, point.variant).value_or(shape_of(trusted));
    check =
        check_against({point_of(trusted.variant, point.array, trusted.groups, shape), window}, bound, window);
    doubt_launch(check, Flag::unchecked, fmt::format("its results differ from those with {}", first));
  }
  judge_traffic(point, check);
  check.flags.set(Flag::estimated, kernel_.bytes_are_estimated);
  context_.queue.finish();  // Nothing of the check may run into the next timed batch.
  return check;
}

}  // namespace clsweep
