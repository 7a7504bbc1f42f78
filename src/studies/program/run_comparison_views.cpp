// The comparison of two runs of a program, in words and as JSON.

#include <algorithm>
#include <chrono>
#include <span>

#include <fmt/format.h>

#include "render/table.hpp"
#include "studies/program/run_comparison.hpp"
#include "studies/program/words.hpp"
#include "views/json/json_values.hpp"

namespace clsweep::capture {
namespace {

constexpr std::size_t most_compared_kernels = 20;

std::string times_as_fast(std::optional<double> gain) {
  return gain ? fmt::format("{:.2f} times", *gain) : "";
}

std::string signed_time(Seconds change) {
  return change == Seconds{} ? "0" : (change < Seconds{} ? "-" : "+") + describe(std::chrono::abs(change));
}

std::string wall_time_sentence(const RunComparison& comparison) {
  if (!comparison.programs)
    return "Only the kernels can be compared, since a folder has no account of the program's time.";
  const auto [before, after] = comparison.own_seconds;
  std::string text = fmt::format("Without clsweep's own time, the program took {} before and {} after",
                                 describe(before), describe(after));
  text += comparison.gain() ? fmt::format(": {} as fast.", times_as_fast(comparison.gain())) : ".";
  if (comparison.foretold_saving > Seconds{} && comparison.foretold_gain())
    text += fmt::format(" The advised launches were foretold to save {}: {} as fast.",
                        describe(comparison.foretold_saving.value_or(Seconds{})),
                        times_as_fast(comparison.foretold_gain()));
  else if (comparison.foretold_saving)
    text += " The advised launches were foretold to save too little of that to count.";
  return text;
}

std::string read_back_sentence(const RunComparison& comparison) {
  const auto [before, after] = comparison.programs.value_or(BeforeAndAfter<ProgramRow>{});
  const auto amount = [](const ProgramRow& run) {
    return fmt::format("{} in {}", describe(run.read_bytes), counted(run.reads, "read"));
  };
  const auto unknown = [](std::string_view why) {
    return fmt::format("Whether the program read back the same bytes is not known: {}.", why);
  };
  switch (comparison.read_back) {
    case ReadBack::same: return fmt::format("The program read back the same bytes: {}.", amount(after));
    case ReadBack::different:
      return fmt::format(
          "The program read back DIFFERENT bytes: {}. Check its results, unless it is meant to read other "
          "data, or differs "
          "from run to run by itself, as with a random seed or atomic sums of floats.",
          amount(before) == amount(after) ? amount(after) + " each time"
                                          : amount(before) + " before, and " + amount(after) + " after");
    case ReadBack::no_account: return unknown("a folder has no record of them; capture that run again");
    case ReadBack::not_hashed:
      return unknown(fmt::format("the {} run did not hash them, as with --top 0",
                                 before.hashed_transfers() ? "second" : "first"));
    case ReadBack::partly_hashed:
      return unknown(fmt::format("{} could not be hashed",
                                 counted(before.unhashed_reads + after.unhashed_reads, "read")));
    case ReadBack::cut_short:
      return unknown(
          fmt::format("the {} run was ended by a signal", before.signal.empty() ? "second" : "first"));
    case ReadBack::nothing_read: break;
  }
  return unknown("it read nothing from the device");
}

std::string run_caution_text(RunCaution caution) {
  switch (caution) {
    case RunCaution::other_command: return "The two runs had different command lines.";
    case RunCaution::other_device: return "The two runs had different devices or drivers.";
    case RunCaution::other_cache:
      return "The program's cache of kernels was turned off in only one run, which may have built more for "
             "that reason.";
    case RunCaution::saved_before:
    case RunCaution::saved_after:
      return fmt::format(
          "The {} run stopped to save kernels. That time is left out, but the work beside it may have been "
          "slower or faster than usual.",
          caution == RunCaution::saved_before ? "first" : "second");
    case RunCaution::untimed_commands: break;
  }
  return "The driver gave no time for some commands, so the waits for them count as latency.";
}

std::vector<std::string> compared_findings(const RunComparison& comparison) {
  std::vector<std::string> sentences{wall_time_sentence(comparison), read_back_sentence(comparison)};
  if (comparison.programs && comparison.fails_anew())
    sentences.push_back(fmt::format("The second run FAILED with exit code {}, where the first had {}.",
                                    comparison.programs->after.exit_code,
                                    comparison.programs->before.exit_code));
  return sentences;
}

std::vector<std::string> compared_cautions(const RunComparison& comparison) {
  std::vector<std::string> sentences{
      "These are single runs, so their scatter is not known. Start-up, builds and the host's time often "
      "differ by themselves."};
  append_to(sentences, texts_of(comparison.cautions, run_caution_text));
  if (comparison.kernels.size() > most_compared_kernels)
    sentences.push_back(fmt::format("--json has {} more, which changed less.",
                                    counted(comparison.kernels.size() - most_compared_kernels, "kernel")));
  return sentences;
}

Table compared_activities(const RunComparison& comparison) {
  Table table;
  for (const auto& [activity, seconds] : comparison.activities)
    table.add({{"activity", activity_words(activity), Align::left},
               {"before", seconds.before},
               {"after", seconds.after},
               {"change", signed_time(seconds.after - seconds.before)}});
  return table;
}

Table compared_kernels(const RunComparison& comparison) {
  const auto time = [](const ListedKernel& kernel) {
    return kernel.time() > Seconds{} ? TableCell{kernel.time()} : kernel.rows.empty() ? "not run" : "unknown";
  };
  Table table;
  for (const KernelDelta& kernel :
       std::span{comparison.kernels}.first(std::min(comparison.kernels.size(), most_compared_kernels))) {
    const auto [before, after] = kernel.calls();
    table.add(
        {{"kernel", kernel.either().label, Align::left},
         {"calls", before == after ? TableCell{after}
                                   : fmt::format("{} then {}", with_commas(before), with_commas(after))},
         {"as advised", kernel.advised_calls > 0 ? TableCell{kernel.advised_calls} : ""},
         {"before", time(kernel.runs.before)},
         {"after", time(kernel.runs.after)},
         {"gain", times_as_fast(kernel.gain())},
         {"foretold", times_as_fast(kernel.foretold_gain)}});
  }
  return table;
}

Json compared_kernel_json(const KernelDelta& kernel) {
  const auto side = [](const ListedKernel& run, std::uint64_t calls) -> Json {
    if (run.rows.empty())
      return {};
    return {{"build", run.rows.front().build},
            {"calls", calls},
            {"seconds", run.time() > Seconds{} ? value_json(run.time()) : Json{}},
            {"launches", list_json(run.rows, [](const KernelRow& row) -> Json {
               return {{"global_size", value_json(row.global_size)},
                       {"local_size", value_json(row.local_size)},
                       {"calls", value_json(row.calls)}};
             })}};
  };
  return {{"kernel", kernel.either().rows.front().kernel},
          {"before", side(kernel.runs.before, kernel.calls().before)},
          {"after", side(kernel.runs.after, kernel.calls().after)},
          {"advised_calls", kernel.advised_calls},
          {"gain", value_json(kernel.gain())},
          {"foretold_gain", value_json(kernel.foretold_gain)}};
}

}  // namespace

std::string run_comparison_text(const RunComparison& comparison) {
  std::vector<std::string> parts{
      join(texts_of(compared_findings(comparison), [](const std::string& one) { return wrapped(one); }), "")};
  for (const Table& table : {compared_activities(comparison), compared_kernels(comparison)})
    parts.push_back(table.rows.empty() ? "" : table_text(table));
  parts.push_back(bullets_text(compared_cautions(comparison)));
  return paragraphs_text(parts);
}

std::string run_comparison_markdown(const RunComparison& comparison) {
  std::vector<std::string> parts = texts_of(compared_findings(comparison),
                                            [](const std::string& one) { return markdown_text(one) + "\n"; });
  for (const Table& table : {compared_activities(comparison), compared_kernels(comparison)})
    parts.push_back(table.rows.empty() ? "" : markdown_table(table));
  parts.push_back(join(texts_of(compared_cautions(comparison),
                                [](const std::string& one) { return "- " + markdown_text(one) + "\n"; }),
                       ""));
  return paragraphs_text(parts);
}

std::string run_comparison_json(const RunComparison& comparison) {
  const auto side = [](const ProgramRow& run, Seconds own) -> Json {
    return {{"wall_seconds", value_json(run.wall_seconds)},
            {"own_seconds", value_json(own)},
            {"exit_code", run.exit_code},
            {"reads", run.reads},
            {"read_bytes", value_json(run.read_bytes)}};
  };
  const auto& programs = comparison.programs;
  const bool is_known = comparison.read_back <= ReadBack::different;
  return json_text({{"before", programs ? side(programs->before, comparison.own_seconds.before) : Json{}},
                    {"after", programs ? side(programs->after, comparison.own_seconds.after) : Json{}},
                    {"gain", value_json(comparison.gain())},
                    {"foretold_gain", value_json(comparison.foretold_gain())},
                    {"foretold_saves_seconds", value_json(comparison.foretold_saving)},
                    {"read_back", is_known ? name(comparison.read_back) : "unknown"},
                    {"unknown_because", is_known ? Json{} : value_json(comparison.read_back)},
                    {"fails_anew", comparison.fails_anew()},
                    {"activities", list_json(comparison.activities,
                                             [](const ActivityDelta& one) -> Json {
                                               return {{"activity", name(one.activity)},
                                                       {"before_seconds", value_json(one.seconds.before)},
                                                       {"after_seconds", value_json(one.seconds.after)}};
                                             })},
                    {"kernels", list_json(comparison.kernels, compared_kernel_json)},
                    {"cautions", names_json(comparison.cautions)}}) +
         "\n";
}

}  // namespace clsweep::capture
