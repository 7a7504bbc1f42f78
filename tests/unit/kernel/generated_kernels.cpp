// What clsweep says of generated kernels, held against the host's model and against Oclgrind.
// CLSWEEP_TEST_KERNELS says how many to make, and CLSWEEP_TEST_SEED which is the first.
// CLSWEEP_TEST_PATTERN, a regular expression, leaves out those whose pattern has another name.
#include <cstdlib>
#include <deque>
#include <map>
#include <regex>

#include <fmt/ranges.h>

#include "generated_kernel.hpp"
#include "kernel/check/user_harness.hpp"
#include "kernel/exec/declare.hpp"
#include "pocl.hpp"
#include "scratch_folder.hpp"

namespace clsweep {
namespace {

using model::GeneratedKernel;
using model::Index;

unsigned setting(const char* name, unsigned otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? static_cast<unsigned>(std::stoul(text)) : otherwise;
}

Index number(Bytes bytes) {
  return static_cast<Index>(bytes.value);
}

struct Verdict {
  Observation own;
  Observation other;
  std::optional<Bytes> moved;  // Unless the own launch overruns.
  std::optional<Check> check;  // Of the other launch, likewise.
};

class Examiner {
 public:
  Verdict examine(const GeneratedKernel& made) {
    folder.write("b.bin", made.b_contents());
    const Kernel& kernel = kernels_.emplace_back(
        declare(context_, observer_.reader,
                described_source({folder / "made.cl", made.source()},
                                 read_descriptor({folder / "made.ini", made.descriptor()}))));
    const Point own = trusted_point(kernel, kernel.type.value(), kernel.fixed_size.value(), {});
    const auto [x, y] = made.other.shape;
    const Point other =
        point_of(own.variant, own.array, Workgroups{static_cast<std::uint64_t>(made.other.group_count())},
                 {{static_cast<std::uint32_t>(x), static_cast<std::uint32_t>(y), 1}});
    const Window whole{Elements{0}, elements_in(own.array, own.variant.type)};
    KernelArrays arrays{context_, supports_, kernel, own, InputData::given};
    Verdict verdict{observer_.observe(kernel, own, whole, arrays),
                    observer_.observe(kernel, other, whole, arrays)};
    if (verdict.own.overrun)
      return verdict;
    UserHarness harness{context_, supports_, observer_, kernel, own};
    BoundKernel bound{context_, kernel, verdict.other.overrun ? own : other, kernel.entry};
    harness.prepare(bound);
    verdict.moved = harness.byte_count().value().moved;
    try {
      // The kernel's own text must not run where it would overrun.
      verdict.check = verdict.other.overrun ? Check{.problem = verdict.other.overrun,
                                                    .holds_for = harness.prove(other, Scrutiny::close)}
                                            : harness.check(bound, whole, Scrutiny::close);
    } catch (const Mismatch& mismatch) {
      verdict.check = Check{.problem = mismatch.what()};
    }
    return verdict;
  }

  const ScratchFolder folder;

 private:
  std::deque<Kernel> kernels_;
  Context context_{pocl()};
  SupportPrograms supports_{context_};
  Observer observer_{context_};
};

std::string description(unsigned seed, const GeneratedKernel& made) {
  return fmt::format("seed {}: {}, {}; the other launch is {} of {}\n{}{}", seed, made.pattern.name,
                     made.form.name, fmt::join(made.other.groups, "x"), fmt::join(made.other.shape, "x"),
                     made.source(), made.descriptor());
}

using Figures = std::map<std::string, int>;

void check_launch(const GeneratedKernel& made, const model::Launch& launch, const Observation& seen,
                  Figures& figures) {
  INFO("in groups of " << launch.group_size() << ": " << seen.overrun.value_or(seen.race.value_or("clean")));
  const model::Outcome truth = made.outcome(launch);
  const bool overruns = made.overruns(truth, launch);
  ++figures[overruns ? "launches that overrun" : truth.has_race() ? "launches that race" : "clean launches"];
  CHECK(seen.overrun.has_value() == overruns);
  if (overruns)
    return;
  CHECK(seen.race.has_value() == truth.has_race());
  for (const model::Array array : {model::a, model::b, model::o, model::h}) {
    INFO("array "
         << "aboh"[array]);
    CHECK(number(seen.arrays.at(array).written.count) == truth.written[array]);
    // A race decides whether a byte is read before it is written.
    if (!truth.has_global_race || truth.written[array] == 0)
      CHECK(number(seen.arrays.at(array).read.count) == truth.read[array]);
  }
}

Index bytes_moved(const model::Outcome& truth) {
  return std::reduce(truth.read.begin(), truth.read.end()) +
         std::reduce(truth.written.begin(), truth.written.end());
}

void check_advice(const GeneratedKernel& made, const Verdict& verdict, Figures& figures) {
  const bool may_change = made.may_change();
  const std::optional<HoldsFor> advice = verdict.check ? verdict.check->holds_for : std::nullopt;
  ++figures[fmt::format("{}, {}", may_change ? "may change" : "must not change",
                        advice ? name(*advice) : "no advice")];
  if (advice) {
    INFO("advised for " << name(*advice));
    CHECK(may_change);
    CHECK((advice == HoldsFor::if_folded) == made.is_reduction());
    CHECK((advice != HoldsFor::every_call || made.may_change(model::row)));
  }
  if (verdict.check && !verdict.check->problem)
    CHECK(verdict.check->flags.has(Flag::unproven) == !advice);
  if (!may_change || !verdict.check)
    return;
  CHECK(verdict.check->problem.value_or("").empty());
  if (made.form.family <= model::Form::strided && made.pattern.kind < model::Pattern::trap) {
    ++figures["ordinary"];
    ++figures[advice ? "ordinary, allowed" : "ordinary, refused: " + made.pattern.name];
  }
}

// What Oclgrind prints of the kernel's own text.
std::string simulate(const GeneratedKernel& made, const ScratchFolder& folder) {
  const auto& [groups, shape] = made.own;
  const auto zeros = [&](model::Array array) {
    return fmt::format("<size={} uchar fill=0>", made.size_of(array, made.own));
  };
  folder.write("made.cl", made.source());
  folder.write("made.sim",
               fmt::format("made.cl\nmade\n{} {} 1\n{} {} 1\n{}\n<size={} uint> {}\n{}\n{}\n<size={} "
                           "uchar>\n<size=4 int> {}\n",
                           groups[0] * shape[0], groups[1] * shape[1], shape[0], shape[1], zeros(model::a),
                           made.bytes[model::b], fmt::join(made.b_contents(), " "), zeros(model::o),
                           zeros(model::h), shape[0] * shape[1] * made.inputs.element, made.inputs.n));
  return folder.output_of(
      "oclgrind-kernel --data-races --uniform-writes --inst-counts --num-threads 1 "
      "--build-options -cl-opt-disable made.sim");
}

void check_against_oclgrind(const GeneratedKernel& made, const Verdict& verdict, const std::string& log,
                            Figures& figures) {
  INFO(log.substr(0, 1500));
  ++figures["simulated"];
  const auto says = [&](const char* words) { return log.find(words) != log.npos; };
  CHECK(says("Instructions executed"));
  CHECK(verdict.own.overrun.has_value() == (says("Invalid read") || says("Invalid write")));
  if (verdict.own.overrun)
    return;
  CHECK(verdict.own.race.has_value() == says("data race"));
  // It counts each access (LARGE repeats one), a whole vector for some lanes, and nothing in a built-in
  // function.
  const model::Outcome truth = made.outcome(made.own);
  if (truth.has_race() || truth.accessed != bytes_moved(truth) ||
      made.pattern.kind == model::Pattern::of_vectors ||
      std::regex_search(made.pattern.text, std::regex{"vload|atomic|async|Pair|LARGE"}))
    return;
  Index counted = made.is_reduction() ? -made.size_of(model::h, made.own) : 0;
  const std::regex access{R"((?:global|constant) \((\d+) bytes\))"};
  for (auto match = std::sregex_iterator{log.begin(), log.end(), access}; match != std::sregex_iterator{};
       ++match)
    counted += std::stol((*match)[1]);
  CHECK(number(verdict.moved.value()) == counted);
  ++figures["simulated, with bytes"];
}

}  // namespace

TEST_CASE("generated kernels get true bytes, overruns, races and advice", "[generated]") {
  const unsigned first = setting("CLSWEEP_TEST_SEED", 0);
  const unsigned count = setting("CLSWEEP_TEST_KERNELS", 24);
  const char* wanted = std::getenv("CLSWEEP_TEST_PATTERN");
  const bool has_oclgrind = has_tool("oclgrind-kernel");
  Figures figures;
  std::optional<Examiner> examiner;
  for (unsigned i = 0; i < count; ++i) {
    const GeneratedKernel made{first + i};
    if (wanted != nullptr && !std::regex_search(made.pattern.name, std::regex{wanted}))
      continue;
    if (figures["kernels"]++ % 100 == 0)  // A context keeps all its programs.
      examiner.emplace();
    INFO(description(first + i, made));
    std::optional<Verdict> verdict;
    CHECK_NOTHROW(verdict = examiner->examine(made));
    if (!verdict)
      continue;
    check_launch(made, made.own, verdict->own, figures);
    check_launch(made, made.other, verdict->other, figures);
    if (const model::Outcome truth = made.outcome(made.own); verdict->moved && !truth.has_global_race)
      CHECK(number(*verdict->moved) ==
            bytes_moved(truth) - (made.is_reduction() ? truth.written[model::h] : 0));
    check_advice(made, *verdict, figures);
    if (has_oclgrind && i < 100)
      check_against_oclgrind(made, *verdict, simulate(made, examiner->folder), figures);
  }
  for (const auto& [what, kernels] : figures)
    fmt::print("{:5} {}\n", kernels, what);
  // Nine in ten must be allowed. In a short run a single refusal is more than a tenth.
  CHECK(figures["ordinary"] - figures["ordinary, allowed"] <= std::max(1, figures["ordinary"] / 10));
}

}  // namespace clsweep
